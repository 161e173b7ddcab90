#include <fmt/core.h>
#include <fmt/format.h>

#include <array>
#include <perfhost/transform.hpp>

#include "common/base/text.hpp"
#include "matching.hpp"

namespace perfhost::matching {
namespace {

using Text = std::optional<std::string_view>;

struct Identity {
  Text source;
  std::optional<std::int64_t> line;
  Text op, direction, shape, problem, variant;
  Text src_dtype, wei_dtype, dst_dtype, compute_type;
  std::optional<std::int64_t> calls;

  void declare(auto& column) {
    column("source", source, if_present);
    column("line", line, if_present);
    column("op", op);
    column("direction", direction, if_present);
    column("shape", shape);
    column("problem", problem, if_present);
    column("variant", variant, if_present);
    column("src_dtype", src_dtype, if_present);
    column("wei_dtype", wei_dtype, if_present);
    column("dst_dtype", dst_dtype, if_present);
    column("compute_type", compute_type, if_present);
    column("calls", calls);
  }
};

/// The records of one input.
class Side {
 public:
  Side(const Binder& binder, std::size_t input) : reader_(binder.reader<Identity>(input)) {}

  void add(const Batch& batch) {
    std::size_t row = 0;
    reader_.for_each(batch, [&](const Identity& in) {
      const auto text = [](Text value) { return std::string(value.value_or("")); };
      std::string key =
          in.problem ? text(in.problem)
                     : fmt::format("{} {} {}", text(in.op), text(in.direction), text(in.shape));
      std::string place =
          in.source && in.line ? fmt::format(" at {}:{}", *in.source, *in.line) : "";
      if (in.source && records_.empty()) sources_ = first_source_ = printable(*in.source);
      if (in.source && printable(*in.source) != first_source_)
        sources_ = fmt::format("{} and others", first_source_);
      records_.push_back({batches_.size(), row++, in.calls.value_or(0), printable(key + place)});
      problems_.push_back(
          {std::move(key),
           {text(in.src_dtype), text(in.wei_dtype), text(in.dst_dtype), text(in.compute_type)},
           text(in.variant)});
    });
    batches_.push_back(batch);
  }

  /// For messages: the source of the first record, and whether there are others.
  const std::string& sources() const { return sources_; }
  const std::vector<ProblemKey>& problems() const { return problems_; }
  const std::string& label(std::size_t record) const { return records_[record].label; }

  Value value(std::size_t record, std::size_t column) const {
    return batches_[records_[record].batch][column].value(records_[record].row);
  }

  std::int64_t calls(const std::vector<std::size_t>& records) const {
    std::int64_t sum = 0;
    for (const std::size_t record : records) {
      if (__builtin_add_overflow(sum, records_[record].calls, &sum)) {
        throw Error(fmt::format("the calls of {} add up to more than 64 bits hold", label(record)));
      }
    }
    return sum;
  }

 private:
  struct Record {
    std::size_t batch;
    std::size_t row;
    std::int64_t calls;
    std::string label;
  };

  Reader<Identity> reader_;
  std::string first_source_;
  std::string sources_ = "the results";
  std::vector<Batch> batches_;
  std::vector<Record> records_;
  std::vector<ProblemKey> problems_;
};

const Binder& with_two_inputs(const Binder& binder) {
  if (binder.input_count() == 2) return binder;
  throw Error("this stage takes two inputs; write from = [RESULTS, CALLS] with the ids of stages");
}

class MatchCalls {
 public:
  static constexpr About about{
      "match_calls", "Gives each benchmark result the call count that a log has for its problem",
      "Takes `from = [RESULTS, CALLS]`, and holds both in memory, so aggregate each first. Records "
      "match if they have the same `problem` (without that column, the same `op`, `direction` and "
      "`shape`) and no type that both name differs. Among several results, a call goes to the one "
      "that shares most of its `variant`, so every call counts once.\n\n"
      "The output has the columns of the results. `calls` becomes the sum of the matched calls, or "
      "null, and `total_ms` follows it. A result that names no type takes its calls' types and "
      "`bytes`; if those are of several types it is `ambiguous`, and gets none of them. The calls "
      "with no result follow, without a time."};

  struct Out {
    std::string_view status;
    void declare(auto& column) {
      column("status", status, "matched, not called, not measured or ambiguous");
    }
  };

  explicit MatchCalls(Binder& binder)
      : stage_(binder.stage()), results_(with_two_inputs(binder), 0), calls_(binder, 1) {
    const Schema of_calls = binder.schema(1);
    for (const Field& field : binder.pass_through(0)) {
      const auto twin = find_column(of_calls, field.name);
      const bool is_shared = twin && of_calls[*twin].type == field.type;
      call_columns_.push_back(is_shared ? binder.read(field.name, nullptr, 1) : no_column);
    }
    time_column_ = binder.read("time_ms");
    binder.add<Out>();
    schema_ = binder.added();
  }

  void consume(const Batch& batch, std::size_t input) {
    (input == 0 ? results_ : calls_).add(batch);
  }

  void finish() {
    const Assignment assignment = assign(results_.problems(), calls_.problems());
    BatchBuilder out(schema_);
    const auto end_row = [&](std::string_view status) {
      out.set(call_columns_.size(), Value(status));
      out.end_row();
      if (out.rows() == rows_per_batch) stage_.emit(out.finish());
    };
    std::vector<std::size_t> uncalled;
    for (std::size_t result = 0; result < assignment.calls_of.size(); ++result) {
      const std::vector<std::size_t>& calls = assignment.calls_of[result];
      for (std::size_t column = 0; column < call_columns_.size(); ++column) {
        out.set(column, result_cell(result, calls, column));
      }
      if (assignment.is_ambiguous[result]) {
        stage_.warn(
            fmt::format("{} names no type, and the log calls it with several, so it gets no "
                        "count; give the results' type as dtype",
                        results_.label(result)),
            "ambiguous");
        end_row("ambiguous");
      } else {
        if (calls.empty()) uncalled.push_back(result);
        end_row(calls.empty() ? "not called" : "matched");
      }
    }
    for (const std::size_t call : assignment.unmeasured) {
      for (std::size_t column = 0; column < call_columns_.size(); ++column) {
        out.set(column, call_cell(call, column));
      }
      end_row("not measured");
    }
    stage_.emit(out.finish());
    report(assignment, uncalled);
  }

 private:
  Value result_cell(std::size_t result, const std::vector<std::size_t>& calls,
                    std::size_t column) const {
    constexpr std::array<std::string_view, 6> typed{"dtype",     "src_dtype",    "wei_dtype",
                                                    "dst_dtype", "compute_type", "bytes"};
    const std::string& name = schema_[column].name;
    if (name == "share_pct") return {};  // it was a share of the samples' time
    if (name == "calls") return calls.empty() ? Value() : Value(calls_.calls(calls));
    if (name == "total_ms") {
      const Value time = results_.value(result, time_column_);
      if (calls.empty() || time.is_null()) return {};
      return Value(time.real() * static_cast<double>(calls_.calls(calls)));
    }
    const bool is_untyped = results_.problems()[result].types.front().empty();
    if (is_untyped && !calls.empty() && is_among(name, typed)) {
      const Value logged = calls_.value(calls.front(), call_columns_[column]);
      if (!logged.is_null()) return logged;
    }
    return results_.value(result, column);
  }

  /// Call logs do not name the device, so a call gets that of the first result.
  Value call_cell(std::size_t call, std::size_t column) const {
    const Value logged = calls_.value(call, call_columns_[column]);
    const bool is_device = schema_[column].name == "device_name" || schema_[column].name == "isa";
    if (!logged.is_null() || !is_device || results_.problems().empty()) return logged;
    return results_.value(0, column);
  }

  void report(const Assignment& assignment, const std::vector<std::size_t>& uncalled) const {
    const auto and_more = [](std::size_t count) {
      return count > 1 ? fmt::format(" and {} more", count - 1) : "";
    };
    if (!uncalled.empty()) {
      stage_.warn(fmt::format("measured, but with no call in the log: {}{}",
                              results_.label(uncalled.front()), and_more(uncalled.size())));
    }
    if (assignment.passed_over) {
      stage_.warn(fmt::format("{} got no calls, because an earlier result fits them as well",
                              results_.label(*assignment.passed_over)));
    }
    if (const auto& unmeasured = assignment.unmeasured; !unmeasured.empty()) {
      stage_.note(fmt::format("called, but with no measurement in {}: {}{} (calls: {})",
                              results_.sources(), calls_.label(unmeasured.front()),
                              and_more(unmeasured.size()), calls_.calls(unmeasured)));
    }
  }

  Stage& stage_;
  Side results_;
  Side calls_;
  Schema schema_;
  std::vector<std::size_t> call_columns_;  // for each column of the results, that of the calls
  std::size_t time_column_ = no_column;
};

}  // namespace
}  // namespace perfhost::matching

PERFHOST_TRANSFORM(perfhost::matching::MatchCalls)
