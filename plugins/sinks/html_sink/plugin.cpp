#include <deque>
#include <perfhost/sink.hpp>

#include "common/present/json.hpp"
#include "page.hpp"
#include "plan.hpp"
#include "section.hpp"

namespace perfhost::html {
namespace {

class HtmlSink {
 public:
  static constexpr About about{"html_sink", "Writes a report as one self-contained page", R"md(
Takes its inputs apart. Each item of `sections` is `Heading = kind(input, column, ...)`, where
`input` is an id in `from`. Without `sections`, each input is a table. A section whose kind ends in `?` is
left out where it has no row.

| Kind | Shows | Columns |
|---|---|---|
| `table` | rows to sort and filter | those to show; by default the option `columns`, else all |
| `kernels` | the same, heaviest first and with times per iteration | likewise |
| `bars` | a bar for each row | the value, then those that label it |
| `roofline` | a point for each row, under its ceiling | read from `roofline` |
| `timeline` | the first iteration of each scope | read from records, best after `steady_state` |
| `findings` | what to fix | read from `advisor` |
| `headline` | the time of a step, and what it is made of | read from an `aggregate` by `source`, and from the section `steps` |
| `steps` | a stacked bar for each step; for several ranks, a heat map | read from `steps` |
| `spans` | one step, to zoom into | read from `step_timeline` |
| `modules` | time by module, as a tree | read from an `aggregate` by `module_path` |
| `whatif` | what each change would gain | read from `whatif` |
| `overview` | what was read, assumed and skipped | read from an `aggregate` by `source` |
| `verdict` | the totals of a comparison | read from `compare` |
| `trend` | a history of runs, with its change points | read from `trend` |

The page shows one scope at a time, and makes no request. A section keeps its `limit` heaviest rows
(by the bars' value, `total_ms` or `delta_ms`; else the first), fewer if their text is very long, and
says what share they cover.)md"};

  struct Options {
    OutputPath path{"report.html"};
    std::string title = "Performance report";
    std::vector<std::string> sections;
    std::vector<std::string> columns;
    std::int64_t limit = 2000;
    void declare(auto& option) {
      option("path", path, present::path_help);
      option("title", title, "the page's title");
      option("sections", sections, "from the top, each such as \"Kernels = table(id, op, shape)\"");
      option("columns", columns, "columns of a table that names none; by default all");
      option("limit", limit, "most rows to keep for each section");
    }
  };

  HtmlSink(const Options& options, Binder& binder)
      : stage_(binder.stage()), out_(stage_.output(options.path)), title_(options.title) {
    for (Plan& plan : plan_sections(options.sections, options.columns, binder)) {
      sections_.emplace_back(std::move(plan), options.limit);
    }
    if (options.limit < 1 || options.limit > 1000000) {
      throw OptionError("limit", "limit must be from 1 to 1000000");
    }
  }

  void consume(const Batch& batch, std::size_t input) {
    for (Section& section : sections_) {
      if (section.input() == input) section.consume(batch);
    }
  }

  void finish() {
    const std::string_view page = page_template();
    const std::size_t place = page.find(report_placeholder);
    out_ << page.substr(0, place) << report() << page.substr(place + report_placeholder.size());
  }

 private:
  std::string report() {
    std::string json = "{\"title\":";
    present::append_json_text(json, to_utf8(title_));
    json += ",\"messages\":[";
    for (const Message& message : stage_.messages()) {
      json += json.ends_with('[') ? "{\"text\":" : ",{\"text\":";
      present::append_json_text(json, to_utf8(message.text));
      json += message.is_warning ? ",\"isWarning\":true}" : ",\"isWarning\":false}";
    }
    json += "],\"sections\":[";
    for (Section& section : sections_) section.append_json(json);
    return json + "]}";
  }

  Stage& stage_;
  Output& out_;
  std::string title_;
  std::deque<Section> sections_;
};

}  // namespace
}  // namespace perfhost::html

PERFHOST_SINK(perfhost::html::HtmlSink)
