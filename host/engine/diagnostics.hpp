// What a run tells its user.
#pragma once

#include <perfhost/abi.h>

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace perfhost::host {

enum class Severity : std::int32_t {
  note = PERFHOST_NOTE,
  warning = PERFHOST_WARNING,
  malformed = PERFHOST_MALFORMED,
  check_failed = PERFHOST_CHECK_FAILED,
  error = PERFHOST_ERROR,
};

struct Diagnostic {
  Severity severity;
  std::string text;
};

/// The command line's or a library's ear on a run. Calls come one at a time, on any thread.
class Listener {
 public:
  Listener() = default;
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  virtual ~Listener() = default;

  virtual void tell(const Diagnostic& diagnostic) = 0;
  /// `total` is 0 if it is unknown. `label` is empty while input bytes are counted.
  virtual void progress(std::string_view /*label*/, std::int64_t /*done*/, std::int64_t /*total*/) {
  }
  /// Data is about to be written to a terminal.
  virtual void yield_terminal() {}
  virtual bool is_cancelled() const { return false; }
};

struct NullListener final : Listener {
  void tell(const Diagnostic& /*diagnostic*/) override {}
};

/// Counts by name, in order of first appearance.
class Tally {
 public:
  void add(std::string_view name, std::int64_t count);
  void add(const Tally& other);
  std::int64_t total() const;
  /// "7 header, 2 blank", the largest first.
  std::string text() const;

 private:
  std::vector<std::pair<std::string, std::int64_t>> counts_;
};

/// What became of the lines of some inputs.
struct Account {
  std::int64_t inputs = 0;
  std::int64_t bytes = 0;
  std::int64_t lines = 0;
  std::int64_t records = 0;
  Tally skipped;
  Tally malformed;

  void add(const Account& other);
  /// "skipped 9 lines: ...", or empty.
  std::string skipped_text() const;
};

/// Says each thing once, and no more than a screenful for one stage.
class Diagnostics {
 public:
  explicit Diagnostics(Listener& listener) : listener_(listener) {}

  /// Of the messages with the same `speaker` and `topic`, only the first is told.
  void tell(Severity severity, const std::string& text, const std::string& speaker = {},
            const std::string& topic = {});
  /// For a message that the listener gets in its own time.
  void remember(Diagnostic diagnostic) { told_.push_back(std::move(diagnostic)); }

  const std::vector<Diagnostic>& told() const { return told_; }
  bool has_failed_check() const { return has_failed_check_; }
  Listener& listener() const { return listener_; }

 private:
  Listener& listener_;
  std::vector<Diagnostic> told_;
  std::set<std::string> topics_;
  std::map<std::string, int> told_by_;
  bool has_failed_check_ = false;
};

}  // namespace perfhost::host
