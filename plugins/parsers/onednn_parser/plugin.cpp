#include <fmt/format.h>

#include <cstring>
#include <perfhost/parser.hpp>

#include "common/base/text.hpp"
#include "header.hpp"
#include "kernel.hpp"
#include "mend.hpp"
#include "split.hpp"
#include "survey.hpp"

namespace perfhost::onednn {

class OnednnParser {
 public:
  static constexpr About about{
      "onednn_parser", "Reads oneDNN's verbose log, from MKL-DNN 0.13 to oneDNN 3.13",
      R"(Record a log with `ONEDNN_VERBOSE=1`. Timestamps, decimal commas, ZenDNN's records and
several versions of the library in one file need no option.

A graph partition's time contains that of its primitives, so one level is read: primitives, or
partitions if an input starts with nothing else. With `level = "all"` partitions have the scope
`graph`. Nested events lie within a primitive's time and have the scope `nested`.

`shape` is in current notation for every version, and null for sizes given at run time. `dtype`
follows `attr-fpmath` on a GPU and in AMX and ACL kernels; 0.x logs give no types but for reorders.
A line without a time gives a record with a null `time_ms`, and a warning.)"};
  static constexpr auto markers = marker_texts;
  using Kernel = VerboseKernel;

  struct Options {
    std::vector<std::string> events{"exec"};
    std::string level = "auto";
    void declare(auto& option) {
      option("events", events,
             "what gives records: executions, creations and compilations, diagnostics, and the "
             "Arm Compute Library kernels and inner creations within a primitive")
          .choices({"exec", "create", "note", "exec_nested", "create_nested"});
      option("level", level, "whether to read primitives or graph partitions")
          .choices({"auto", "primitive", "graph", "all"});
    }
  };

  OnednnParser(Options options, const Binder& binder) : options_(std::move(options)) {
    for (std::size_t input = 0; input < binder.input_count(); ++input) {
      const LineKinds seen = survey(binder, input);
      const bool is_auto = options_.level == "auto";
      levels_.push_back(!is_auto                        ? options_.level
                        : seen.has_only_graph_records() ? "graph"
                                                        : "primitive");
      if (seen.any_line && seen.saw_whole_input && !seen.primitive_exec && !seen.graph_exec &&
          options_.events == Options().events) {
        binder.stage().warn(
            fmt::format("{} has no executions{}; record it with ONEDNN_VERBOSE=1 or all",
                        in_quotes(binder.input_name(input)),
                        binder.input_name(input) == "stdin" ? " so far" : ""));
      }
    }
  }

  static int score(std::string_view head) { return survey(head).any_line ? 90 : 0; }

  void begin(std::size_t input, Header& header) const { header.set("level", levels_[input]); }

  static std::optional<Entry<>> split(std::string_view line) { return split_line(line); }

  Description<Kernel> describe(std::string_view descriptor, const Header& header, int bits) const {
    Description<Kernel> description = declined;
    const Dialect dialect = Dialect::unpack(bits);
    const auto head = read_head(descriptor, dialect);
    // Where a timed line lacks its time or another has one, split() has cut in the wrong place.
    if (!head || head->event == Event::header || head->is_timed() != dialect.has_time) {
      return description;
    }
    const std::string_view level = header.get("level");
    if (const char* reason = reason_to_skip(*head, level)) {
      description = Skip{reason};
    } else if (Kernel& kernel = description.emplace<Kernel>();
               !describe_kernel(*head, header, dialect, kernel)) {
      description = declined;
    } else if (head->is_nested) {
      kernel.scope = "nested";
    } else if (head->is_graph() && head->is_timed() && level == "all") {
      kernel.scope = "graph";
    }
    return description;
  }

  static std::string_view stem(std::string_view descriptor) {
    const void* const comma = memrchr(descriptor.data(), ',', descriptor.size());
    return {descriptor.data(),
            comma != nullptr ? static_cast<const char*>(comma) + 1 : descriptor.data()};
  }

  static bool adapt(Kernel& kernel, std::string_view rest) { return change_problem(kernel, rest); }

  /// A console may wrap a line within its time. Before the point, that changes its magnitude.
  static void check_next(std::string_view record, std::string_view line) {
    const std::string_view time = cut_last(record, ',').after;
    if (time.empty() || !std::ranges::all_of(time, is_digit) || !contains(record, ",exec") ||
        line.empty() || line.find_first_not_of("0123456789.") != std::string_view::npos)
      return;
    throw Malformed("wrapped line",
                    fmt::format("{} may be the end of the time {} above it; join the two lines",
                                in_quotes(line), time));
  }

  void read(std::string_view line, Events<OnednnParser>& events) const {
    std::optional<Entry<>> entry = split_line(line);
    if (!entry) {
      read_zendnn(line, events);
      return;
    }
    Dialect dialect = Dialect::unpack(entry->dialect);
    const std::string_view text{entry->descriptor.data(), line.data() + line.size()};
    const auto head = read_head(text, dialect);
    if (!head) throw Malformed("unknown kind of line");
    if (head->event == Event::header) {
      read_header(head->body, dialect, events);
      return;
    }
    if (const char* reason = reason_to_skip(*head, events.header().get("level"))) {
      events.skip(reason);
      return;
    }
    dialect.has_time = head->is_timed();
    const Mended mended = head->is_timed() ? mend(text, dialect) : Mended{std::string(text), {}};
    const bool lacks_time = head->is_timed() && !mended.time_ms;
    if (lacks_time && events.is_cut_short()) throw Malformed("incomplete record");
    entry->call.time_ms = mended.time_ms;
    if (!events.record({mended.descriptor, entry->call, dialect.pack()})) {
      throw Malformed("wrong number of fields");
    }
    if (lacks_time) {
      events.warn_at(events.line(), "a line has no time, so its record adds nothing to totals",
                     "no time");
    }
  }

 private:
  bool wants(std::string_view event) const { return is_among(event, options_.events); }

  /// Null for a line that gives a record.
  const char* reason_to_skip(const Head& head, std::string_view level) const {
    const bool is_exec = head.event == Event::exec;
    if (head.event == Event::note) return wants("note") ? nullptr : "diagnostic";
    if (head.is_nested)
      return wants(is_exec ? "exec_nested" : "create_nested") ? nullptr : "nested";
    if (!wants(is_exec ? "exec" : "create")) return is_exec ? "execution" : "creation";
    if (head.is_graph()) return level == "primitive" ? "graph partition" : nullptr;
    return level == "graph" ? "primitive (only graph partitions were asked for)" : nullptr;
  }

  static void read_header(std::string_view text, Dialect dialect, Events<OnednnParser>& events) {
    const HeaderLine line = read_header_line(text, dialect, events.header());
    if (!line.warning.empty()) events.warn_at(events.line(), line.warning);
    for (const auto& [name, value] : line.facts) events.set_header(name, value);
    events.skip("header");
  }

  void read_zendnn(std::string_view line, Events<OnednnParser>& events) const {
    const std::string standard = from_zendnn(line);
    if (standard.empty()) {
      events.foreign(line);
    } else if (!events.record(*split_line(standard))) {
      read(standard, events);
    }
  }

  Options options_;
  std::vector<std::string> levels_;  // of each input
};

}  // namespace perfhost::onednn

PERFHOST_PARSER(perfhost::onednn::OnednnParser)
