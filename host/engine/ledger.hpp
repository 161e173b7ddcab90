// Accounts for the lines of one input, and judges whether it was read well.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "engine/parser_worker.hpp"
#include "pipeline/planner.hpp"

namespace perfhost::host {

/// Gets the results of an input's chunks in order.
class Ledger {
 public:
  Ledger(const Node& node, const Reading& reading, const PlanContext& context)
      : node_(node), reading_(reading), context_(context) {}

  /// Tells the user what the parser reported. Throws for a malformed record under --strict.
  void enter(const Parsed& parsed, std::int64_t line_base);
  Account& account() { return account_; }

  /// After the last chunk. Throws an InputFailure, or NothingToRead, that names the input.
  void close(bool lacks_last_newline, bool lacks_start);

  /// After close(): why the input rightly gave no record, if the parser said so.
  const std::optional<std::string>& passed_over() const { return passed_over_; }

 private:
  const Plugin& parser() const { return node_.instances[reading_.parser].plugin; }
  void look_for_other_formats(std::string_view text);
  std::string explain_no_records();

  const Node& node_;
  const Reading& reading_;
  const PlanContext& context_;
  Account account_;
  std::optional<std::string> passed_over_;
  std::size_t foreign_bytes_ = 0;
};

}  // namespace perfhost::host
