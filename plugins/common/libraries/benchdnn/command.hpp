// The benchdnn arguments that run again what a line of oneDNN's verbose log ran.
#pragma once

#include <cstddef>
#include <optional>
#include <perfhost/binder.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "common/libraries/onednn/version.hpp"

namespace perfhost::benchdnn {

/// The columns of onednn_parser that a command is made from. Any stream binds to it.
struct Record {
  using Text = std::optional<std::string_view>;
  Text library, library_version, event, marker, component, engine, kind, impl, prop_kind;
  Text mds, attrs, aux, shape;

  void declare(auto& column) {
    column("library", library, if_present);
    column("library_version", library_version, if_present);
    column("event", event, if_present);
    column("marker", marker, if_present);
    column("component", component, if_present);
    column("native_engine", engine, if_present);
    column("native_op", kind, if_present);
    column("impl", impl, if_present);
    column("prop_kind", prop_kind, if_present);
    column("mds", mds, if_present);
    column("attrs", attrs, if_present);
    column("aux", aux, if_present);
    column("shape", shape, if_present);
  }
};

/// Either a driver and its arguments, or the reason why there are none.
struct Command {
  std::string_view driver;
  /// Words that one space separates. Each is an option that we chose, or the problem; the log's
  /// text only supplies values, made of letters, digits and `_:.+-`.
  std::string arguments;
  std::string refusal;  ///< such as "no driver for gemm_api"

  std::string line() const { return std::string("--").append(driver).append(" ") + arguments; }
};

struct Target {
  /// By default that of the log, and 3.11 if the log does not say.
  std::optional<onednn::Version> version;
  std::optional<std::string> engine;  ///< in place of the record's
};

inline constexpr const char* version_help =
    "benchdnn version whose options are written, such as 2.7 or 3.11; by default the log's";

/// For the option `version`. Throws OptionError.
std::optional<onednn::Version> read_version_option(const std::optional<std::string>& text);

Command make_command(const Record& record, const Target& target);

/// The command of each record of a batch, made once for each kernel.
class Commands {
 public:
  Commands(const Binder& binder, Target target)
      : reader_(binder.reader<Record>()), target_(std::move(target)) {}

  void load(const Batch& batch);
  /// Valid until the next load().
  const Command& operator[](std::size_t row) const { return commands_[index_of(row)]; }
  std::size_t index_of(std::size_t row) const { return by_kernel_ ? batch_.key(row) : row; }
  std::size_t size() const { return commands_.size(); }

 private:
  Reader<Record> reader_;
  Target target_;
  Batch batch_;
  bool by_kernel_ = false;
  std::vector<Command> commands_;
};

/// Counts by reason, for one closing message.
class Tally {
 public:
  void add(const std::string& reason);
  std::size_t total() const;
  /// Such as "3 no driver for gemm_api; 1 sizes given at run time".
  std::string text() const;

 private:
  std::vector<std::pair<std::string, std::size_t>> counts_;
};

}  // namespace perfhost::benchdnn
