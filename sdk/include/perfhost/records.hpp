// Where a parser puts its records, and accounts for the lines that give none.
#pragma once

#include <cstddef>
#include <cstdint>
#include <perfhost/fields.hpp>
#include <perfhost/record.hpp>
#include <perfhost/reporter.hpp>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace perfhost {

/// Lets the calls of one kernel share its row of a batch. Keep it beside the kernel, and start a
/// new one if the kernel changes.
struct KernelSlot {
  std::uint64_t batch = 0;
  std::int32_t key = 0;
};

/// Account for every line: with a record, skip(), foreign() or malformed().
template <class KernelRow = Kernel, class CallRow = Call>
class Records : public Reporter {
 public:
  /// `schema` is the parser's: the kernel's columns, the call's, then those added at bind.
  Records(const perfhost_host& host, const Schema& schema)
      : Reporter(host), first_extra_(kernels_.width() + calls_.width()), extras_(schema) {
    has_extras_ = schema.size() > first_extra_;
    for (std::size_t column = 0; column < schema.size(); ++column) {
      wanted_.push_back(
          {schema[column].name, host.is_wanted(&host, static_cast<std::int32_t>(column)) != 0});
      if (wanted_.back().second || column >= first_extra_) continue;
      column < kernels_.width() ? kernels_.skip_column(column)
                                : calls_.skip_column(column - kernels_.width());
    }
  }

  void add(const KernelRow& kernel, const CallRow& call) {
    KernelSlot slot;
    add(kernel, slot, call);
  }

  /// The faster way, for a kernel that is called many times.
  void add(const KernelRow& kernel, KernelSlot& slot, const CallRow& call) {
    add_lazily([&]() -> const KernelRow& { return kernel; }, slot, call);
  }

  /// Sets, for the next record added, a column that the parser's Setup added at bind. Set it
  /// last, when nothing can throw before add().
  void set(std::size_t column, const Value& value) {
    if (wanted_[column].second) extras_.set(column, value);
  }

  /// Whether anything downstream reads the column. If not, work on it may be saved.
  bool is_wanted(std::string_view column) const {
    for (const auto& [name, wanted] : wanted_) {
      if (name == column) return wanted;
    }
    return false;
  }

  /// Lines of this format that rightly give no record. `reason` is a short noun, such as "header".
  [[gnu::noinline]] void skip(std::string_view reason, std::int64_t lines = 1) {
    for (auto& [known, count] : skipped_) {
      if (known != reason) continue;
      count += lines;
      return;
    }
    skipped_.emplace_back(reason, lines);
  }

  /// A line that is not of this format: the program's own output.
  void foreign(std::string_view line) {
    skip(trim(line).empty() ? "blank" : "other output");
    if (foreign_.size() < max_foreign_bytes) foreign_.append(line.substr(0, 4096)) += '\n';
  }

  /// A record that cannot be read, at `line` or else at the line being read. Throwing Malformed
  /// does the same. Lines are counted under `reason`, a short fixed phrase.
  void malformed(const std::string& reason, const std::string& detail,
                 std::int64_t line = 0) const {
    report(PERFHOST_MALFORMED, detail, reason.c_str(), line != 0 ? line : line_);
  }

  /// A warning that the host shows with the input's name and this line (0 for none).
  void warn_at(std::int64_t line, const std::string& message, const char* topic = nullptr) const {
    report(PERFHOST_WARNING, message, topic, line);
  }

  /// The whole input rightly gives no record: it only describes the others, or repeats one of them.
  /// `predicate` follows its name, as in "lists devices, and no kernel". The run fails with that
  /// sentence if no input gives a record, and else shows it as a note.
  void pass_over(const std::string& predicate) const {
    report(PERFHOST_NOTE, predicate, PERFHOST_TOPIC_PASSED_OVER);
  }

  /// The number of the line being read.
  std::int64_t line() const { return line_; }

  /// Passes on the records so far. In finish(), later stages then work on them meanwhile.
  void pass_on() { flush_batch(); }

  // ---- For the SDK; not promised.

  /// Touches the kernel only if the batch does not hold it yet.
  void add_lazily(auto kernel, KernelSlot& slot, CallRow call) {
    if (slot.batch != batch_) [[unlikely]]
      add_kernel(kernel(), slot);
    if constexpr (std::is_base_of_v<Call, CallRow>) {
      if (call.line == 0) call.line = line_;
    }
    keys_.push_back(slot.key);
    calls_.add(call);
    if (has_extras_) extras_.end_row();
    if (keys_.size() == max_rows) [[unlikely]]
      flush_batch();
  }

  void set_line(std::int64_t line) { line_ = line; }
  /// The process that printed what follows; it leads the scope.
  void set_origin(std::string_view origin) { origin_ = origin; }

  /// Runs `read`, and reports a Malformed from it against the current line.
  void catching(std::string_view line, auto&& read) const {
    try {
      read();
    } catch (const Malformed& fault) {
      malformed(fault.what(), fault.detail().empty() ? in_quotes(line) : fault.detail());
    }
  }

  void flush() {
    flush_batch();
    for (const auto& [reason, count] : skipped_) host()->skip_lines(host(), reason.c_str(), count);
    if (!foreign_.empty()) host()->foreign_text(host(), {foreign_.data(), foreign_.size()});
    skipped_.clear();
    foreign_.clear();
  }

 private:
  static constexpr std::size_t max_rows = 262144;
  static constexpr std::size_t max_foreign_bytes = 65536;

  [[gnu::noinline, gnu::flatten]] void add_kernel(const KernelRow& kernel, KernelSlot& slot) {
    slot = {batch_, static_cast<std::int32_t>(kernels_.rows())};
    if constexpr (std::is_base_of_v<Kernel, KernelRow>) {
      if (!origin_.empty()) {
        add_scoped(kernel);
        return;
      }
    }
    kernels_.add(kernel);
  }

  [[gnu::noinline]] void add_scoped(const KernelRow& kernel) {
    KernelRow scoped = kernel;
    scoped.scope = kernel.scope.empty() ? origin_ : origin_ + '/' + kernel.scope;
    kernels_.add(scoped);
  }

  [[gnu::noinline]] void flush_batch() {
    const std::size_t rows = keys_.size();
    if (rows == 0) return;
    const bool repeats = kernels_.rows() < rows;
    Batch batch = repeats ? Batch(Keys(std::move(keys_)), kernels_.rows()) : Batch(rows);
    if (has_extras_) {
      const Batch extras = extras_.finish();
      for (std::size_t i = first_extra_; i < extras.width(); ++i) batch.set(i, extras.column(i));
    }
    calls_.finish_into(batch, kernels_.width());
    kernels_.finish_into(batch, 0, repeats ? Table::kernels : Table::calls);
    ++batch_;
    keys_.clear();
    keys_.reserve(rows + (rows / 8));
    calls_.reserve(rows + (rows / 8));
    kernels_.reserve(batch.kernels() + (batch.kernels() / 8));
    detail::emit(*host(), batch);
  }

  Writer<KernelRow> kernels_;
  Writer<CallRow> calls_;
  std::vector<std::int32_t> keys_;
  std::uint64_t batch_ = 1;
  std::int64_t line_ = 0;
  bool has_extras_ = false;
  std::size_t first_extra_;
  BatchBuilder extras_;
  std::vector<std::pair<std::string, bool>> wanted_;
  std::vector<std::pair<std::string, std::int64_t>> skipped_;
  std::string origin_;
  std::string foreign_;
};

}  // namespace perfhost
