#include <perfhost/sink.hpp>

#include "common/present/chosen.hpp"
#include "common/present/json.hpp"
#include "common/present/lines.hpp"

namespace perfhost {
namespace {

class JsonSink {
 public:
  static constexpr About about{"json_sink", "Writes records as JSON Lines", R"(
Each record is one object on a line of its own, with the same keys in the same order. What is
unknown is `null`, as are infinity and NaN, which JSON lacks. No record gives an empty file.)"};

  struct Options {
    OutputPath path{"-"};
    std::vector<std::string> columns;
    void declare(auto& option) {
      option("path", path, present::path_help);
      option("columns", columns, present::columns_help);
    }
  };

  JsonSink(const Options& options, Binder& binder) : out_(binder.stage().output(options.path)) {
    for (const auto& [field, index] : present::choose_columns(binder, options.columns)) {
      std::string lead = layout_.cells.empty() ? "{" : "";
      present::append_json_key(lead, field.name);
      layout_.cells.push_back({std::move(lead), index});
    }
  }

  void consume(const Batch& batch) {
    const present::Lines lines(layout_, batch, present::append_json);
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      lines.append(out_.buffer(), row);
      out_.flush_if_full();
    }
    if (out_.path() == "-") out_.flush();  // for one who follows a log
  }

 private:
  Output& out_;
  present::LineLayout layout_{.end = "}\n"};
};

}  // namespace
}  // namespace perfhost

PERFHOST_SINK(perfhost::JsonSink)
