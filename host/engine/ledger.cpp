#include "engine/ledger.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>

#include "pipeline/detect.hpp"

namespace perfhost::host {

void Ledger::enter(const Parsed& parsed, std::int64_t line_base) {
  const std::string& name = reading_.source->name();
  std::vector<PluginReport> reports = parsed.reports;
  std::stable_sort(reports.begin(), reports.end(),
                   [](const PluginReport& a, const PluginReport& b) { return a.line < b.line; });
  for (const PluginReport& report : reports) {
    const Place place{name,
                      static_cast<std::size_t>(report.line > 0 ? report.line + line_base : 0)};
    if (report.severity == Severity::note && report.topic == PERFHOST_TOPIC_PASSED_OVER) {
      passed_over_ = fmt::format("{} {}", name, report.message);
      continue;
    }
    if (report.severity != Severity::malformed) {
      context_.diagnostics.tell(
          report.severity, fmt::format("{}: {}", place.text(), report.message), parser().name,
          name + '\n' + (report.topic.empty() ? report.message : report.topic));
      continue;
    }
    const std::string text = fmt::format("{}: {}: {}", place.text(), report.topic, report.message);
    if (context_.policy.strict) {
      throw Failure(
          fmt::format("{}; without --strict the record is skipped", indent_following_lines(text)));
    }
    account_.malformed.add(report.topic, 1);
    context_.diagnostics.tell(Severity::malformed, text);
  }
  account_.malformed.add(parsed.malformed);
  account_.skipped.add(parsed.notes.skipped);
  look_for_other_formats(parsed.notes.foreign);
}

void Ledger::look_for_other_formats(std::string_view text) {
  constexpr std::size_t max_scored_bytes = std::size_t{4} << 20U;
  if (!node_.stage.is_auto() || trim(text).empty() || foreign_bytes_ > max_scored_bytes) return;
  foreign_bytes_ += text.size();
  for (const std::string& other : other_parsers_for(text, parser(), context_.catalog)) {
    context_.diagnostics.tell(Severity::warning,
                              fmt::format("{} is read by {}, but also holds lines for {}; to read "
                                          "those, name that parser in a pipeline",
                                          reading_.source->name(), parser().name, other),
                              "auto");
  }
}

void Ledger::close(bool lacks_last_newline, bool lacks_start) {
  const std::string& name = reading_.source->name();
  const std::int64_t growth = reading_.source->growth();
  if (growth < 0)
    throw InputFailure(
        fmt::format("{} was truncated while it was read; run again on a copy", name));
  if (growth > 0) {
    context_.diagnostics.tell(
        Severity::warning,
        fmt::format("{} is still growing; the result covers what it held when it was read", name),
        "input");
  }
  if (reading_.source->has_trailer()) {
    context_.diagnostics.tell(
        Severity::warning,
        fmt::format("{} has other bytes after its gzip data, which are not read", name), "input");
  }
  if (lacks_start && account_.bytes > 0) {
    throw InputFailure(fmt::format("{}: no line holds {}, the text of start_after", name,
                                   node_.stage.start_after->shown()));
  }
  if (account_.records > 0) passed_over_.reset();
  if (passed_over_) return;
  if (account_.records == 0) throw NothingToRead(explain_no_records());
  if (lacks_last_newline) {
    context_.diagnostics.tell(
        Severity::warning,
        fmt::format("{}:{}: the last line has no newline, so it may be cut short", name,
                    account_.lines),
        "input");
  }
}

std::string Ledger::explain_no_records() {
  Source& source = *reading_.source;
  const std::string head(source.peek(std::size_t{1} << 20U));
  source.forget_head();
  if (trim(head).empty() || is_binary(head)) {
    return fmt::format("{} {}, so it gives no records", source.name(), characterise(head));
  }
  std::string text = fmt::format("{} gives no records to {}", source.name(), parser().name);
  if (const std::string skipped = account_.skipped_text(); !skipped.empty())
    text += fmt::format(", which {}", skipped);
  if (parser().score(head) > 0) return text;
  text += fmt::format("; it {}", characterise(head));
  const Names others = other_parsers_for(head, parser(), context_.catalog);
  return others.empty() ? text : fmt::format("{}; try {} or auto", text, join(others, " or "));
}

}  // namespace perfhost::host
