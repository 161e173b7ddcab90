#include <fmt/core.h>

#include <perfhost/sink.hpp>

#include "common/base/text.hpp"
#include "common/present/chosen.hpp"
#include "common/query/expression/expression.hpp"
#include "junit.hpp"

namespace perfhost::gate {

class GateSink {
 public:
  static constexpr About about{
      "gate_sink", "Fails the run, with exit 3, if a condition holds for any record",
      R"(The records at fault go to standard error, and the other sinks still write their files.
A null condition is false. So that a gate cannot pass unseen on nothing, it warns if no record
reached it or if the condition was null for all of them.)"};

  struct Options {
    std::string where;
    std::optional<std::string> title;
    std::vector<std::string> columns;
    std::int64_t limit = 20;
    std::optional<OutputPath> junit;

    void declare(auto& option) {
      option("where", where, "a record is at fault if this expression holds").required();
      option("title", title, "name of the check; by default the expression");
      option("columns", columns,
             "what to show of a record; by default its place, what it ran and "
             "what `where` reads");
      option("limit", limit, "records at fault to show");
      option("junit", junit, "file to write the result to, as JUnit XML");
    }
  };

  GateSink(const Options& options, Binder& binder)
      : options_(options),
        stage_(binder.stage()),
        condition_(expression::Expression::condition(options.where, binder, "where")),
        shown_(present::choose_columns(
            binder, options.columns.empty() ? default_columns(binder.schema()) : options.columns)) {
    if (options.limit < 1) throw OptionError("limit", "limit must be 1 or more");
  }

  void consume(const Batch& batch) {
    const Column condition = condition_.evaluate(batch.select(condition_.reads()));
    records_ += batch.rows();
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      if (condition.is_null(row)) ++undecided_;
      if (!expression::holds(condition, row) || ++at_fault_ > options_.limit) continue;
      append_item(faults_, "\n", show(batch, row));
    }
  }

  void finish() {
    if (at_fault_ > options_.limit)
      faults_ += fmt::format("\nand {} more", at_fault_ - options_.limit);
    const std::string title = printable(options_.title.value_or(options_.where));
    const bool is_skipped = undecided_ == records_;
    const std::string summary =
        is_skipped
            ? fmt::format("checked nothing: {}",
                          records_ == 0 ? "no record reached it" : "it is null for every record")
            : fmt::format("{}: {} of {} records at fault", at_fault_ > 0 ? "failed" : "passed",
                          at_fault_, records_);
    if (options_.junit)
      stage_.output(*options_.junit) << junit_xml({title, summary, faults_, is_skipped});

    if (at_fault_ > 0) {
      stage_.fail_check(fmt::format("'{}' {}\n{}", title, summary, faults_));
    } else if (is_skipped) {
      stage_.warn(fmt::format("'{}' {}", title, summary));
    } else {
      stage_.note(fmt::format("'{}' {}", title, summary));
    }
  }

 private:
  std::vector<std::string> default_columns(const Schema& schema) const {
    std::vector<std::string> names;
    for (const char* name : {"source", "line", "scope", "rule", "op", "name", "shape"}) {
      if (find_column(schema, name)) names.emplace_back(name);
    }
    for (const std::size_t column : condition_.reads()) {
      if (column != no_column) names.push_back(schema[column].name);
    }
    return names;
  }

  std::string show(const Batch& batch, std::size_t row) const {
    std::string line;
    for (const present::Chosen& column : shown_) {
      const Value value = batch[column.index].value(row);
      if (value.is_null()) continue;
      const std::string text =
          value.type() == Type::real ? fmt::format("{:.6g}", value.real()) : to_string(value);
      line += fmt::format("{}{}={}", line.empty() ? "" : "  ", column.field.name, text);
    }
    return line.empty() ? "(all null)" : printable(line);
  }

  Options options_;
  Stage& stage_;
  expression::Expression condition_;
  std::vector<present::Chosen> shown_;
  std::size_t records_ = 0;
  std::size_t undecided_ = 0;
  std::int64_t at_fault_ = 0;
  std::string faults_;
};

}  // namespace perfhost::gate

PERFHOST_SINK(perfhost::gate::GateSink)
