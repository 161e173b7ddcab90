// How a plugin talks to the user. Only the host prints.
#pragma once

#include <perfhost/abi.h>

#include <cstdint>
#include <perfhost/detail/arrow.hpp>
#include <perfhost/error.hpp>
#include <perfhost/options.hpp>
#include <perfhost/tasks.hpp>
#include <string>

namespace perfhost {

/// The host shows a message once however often it is reported, and of those that share a `topic`
/// only the first. It adds the stage's name.
class Reporter {
 public:
  explicit Reporter(const perfhost_host& host) : host_(&host) {}

  /// Something worth knowing, such as an assumption and the flag that replaces it.
  void note(const std::string& message, const char* topic = nullptr) const {
    report(PERFHOST_NOTE, message, topic);
  }
  /// The result may mislead.
  void warn(const std::string& message, const char* topic = nullptr) const {
    report(PERFHOST_WARNING, message, topic);
  }

  /// After bind: whether anything downstream reads this column of the step's, or of the stateful
  /// stage's. If not, it may be left null.
  bool is_wanted(std::size_t column) const {
    return host_->is_wanted(host_, static_cast<std::int32_t>(column)) != 0;
  }

  Tasks tasks() const { return Tasks(*host_); }

  /// For a step that has a small file to leave, such as a measurement. Call it once, after bind.
  void write_file(const OutputPath& path, std::string_view content) const {
    perfhost_output* const output = host_->open_output(host_, path.value.c_str());
    if (output == nullptr ||
        host_->write_output(host_, output, {content.data(), content.size()}) != PERFHOST_OK)
      throw Stopped();
  }

 protected:
  const perfhost_host* host() const { return host_; }

  void report(std::int32_t severity, const std::string& message, const char* topic = nullptr,
              std::int64_t line = 0, const char* option = nullptr) const {
    const perfhost_report report{sizeof report, message.c_str(), topic, option, line, severity};
    host_->report(host_, &report);
  }

 private:
  const perfhost_host* host_;
};

namespace detail {

inline void check(perfhost_status status) {
  if (status != PERFHOST_OK) throw Stopped();
}

inline void emit(const perfhost_host& host, const Batch& batch) {
  ExportedBatch exported(batch);
  check(host.emit(&host, exported.get()));
}

inline perfhost_status report_exception(const perfhost_host& host) noexcept {
  const auto fail = [&](const char* message, const char* option) {
    const perfhost_report report{sizeof report, message, nullptr, option, 0, PERFHOST_ERROR};
    host.report(&host, &report);
    return PERFHOST_FAILED;
  };
  try {
    throw;
  } catch (const Stopped&) {
    return PERFHOST_FAILED;
  } catch (const OptionError& error) {
    return fail(error.what(), error.option().c_str());
  } catch (const std::bad_alloc&) {
    return fail("out of memory", nullptr);
  } catch (const std::exception& error) {
    return fail(error.what(), nullptr);
  } catch (...) {
    return fail("the plugin threw something that is no std::exception", nullptr);
  }
}

/// The bridge that every call from the host passes: an exception becomes a report and a status.
perfhost_status guarded(const perfhost_host& host, auto&& body) noexcept {
  try {
    body();
    return PERFHOST_OK;
  } catch (...) {
    return report_exception(host);
  }
}

}  // namespace detail
}  // namespace perfhost
