// What a stateful transform or a sink can do while the pipeline runs.
#pragma once

#include <perfhost/abi.h>

#include <concepts>
#include <map>
#include <perfhost/options.hpp>
#include <perfhost/reporter.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace perfhost {

/// A buffered file or standard output. A file appears only if the run succeeds, even if it is
/// empty. Use it after bind.
class Output {
 public:
  Output(const perfhost_host& host, std::string path) : host_(&host), path_(std::move(path)) {}
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  Output& operator<<(std::string_view text) {
    return append([&] { buffer_ += text; });
  }
  Output& operator<<(char c) {
    return append([&] { buffer_ += c; });
  }
  Output& operator<<(double number) {
    return append([&] { append_number(buffer_, number); });
  }
  Output& operator<<(std::integral auto number) {
    return append([&] { append_number(buffer_, static_cast<std::int64_t>(number)); });
  }

  /// For writers in a hurry: append to buffer(), and call flush_if_full() now and then.
  std::string& buffer() { return buffer_; }
  void flush_if_full() {
    if (buffer_.size() >= flush_size) flush();
  }
  void flush() {
    perfhost_output* const output = handle();
    if (buffer_.empty()) return;
    detail::check(host_->write_output(host_, output, {buffer_.data(), buffer_.size()}));
    buffer_.clear();
  }

  const std::string& path() const { return path_; }
  /// Columns of the terminal, or 0 if the output is not one.
  std::size_t terminal_width() {
    return static_cast<std::size_t>(host_->terminal_width(host_, handle()));
  }
  /// In place of writing: an empty file for a library that wants a name. Close it by finish().
  std::string temporary_file() {
    const char* name = host_->output_file(host_, handle());
    if (name == nullptr) throw Stopped();
    return name;
  }

 private:
  static constexpr std::size_t flush_size = std::size_t{256} << 10U;

  Output& append(auto write) {
    write();
    flush_if_full();
    return *this;
  }

  perfhost_output* handle() {
    if (handle_ == nullptr) handle_ = host_->open_output(host_, path_.c_str());
    if (handle_ == nullptr) throw Stopped();
    return handle_;
  }

  const perfhost_host* host_;
  std::string path_;
  perfhost_output* handle_ = nullptr;
  std::string buffer_;
};

/// Something that the run has told the user.
struct Message {
  bool is_warning = false;
  std::string text;
};

/// Lives as long as the plugin's object, which may keep a reference to it.
class Stage : public Reporter {
 public:
  using Reporter::Reporter;

  /// The same Output for the same path. It may be asked for at bind or later, up to finish().
  Output& output(const OutputPath& path) {
    return outputs_.try_emplace(path.value, *host(), path.value).first->second;
  }

  /// Passes records to the next stages.
  void emit(const Batch& batch) const {
    if (batch.rows() > 0) detail::emit(*host(), batch);
  }

  /// Makes the run exit 3 once it has finished and published its files.
  void fail_check(const std::string& message) const { report(PERFHOST_CHECK_FAILED, message); }

  /// Drives the progress bar through long work; unwinds the plugin if the run was cancelled.
  void progress(std::size_t done, std::size_t total) const {
    detail::check(host()->progress(host(), static_cast<std::int64_t>(done),
                                   static_cast<std::int64_t>(total)));
  }

  /// The notes and warnings so far. In a sink's finish() they include what was read and skipped.
  std::vector<Message> messages() const {
    std::vector<Message> all;
    while (const auto* one =
               host()->earlier_report(host(), static_cast<std::int32_t>(all.size()))) {
      all.push_back({one->severity != PERFHOST_NOTE, one->message});
    }
    return all;
  }

  // ---- For the SDK; not promised.

  void flush_outputs() {
    for (auto& [path, output] : outputs_) output.flush();
  }

 private:
  std::map<std::string, Output> outputs_;
};

}  // namespace perfhost
