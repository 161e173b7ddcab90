// A parser of lines that stand alone, with spans, steps and a column that states its role. It reads
// "SPAN kind name id start_ns end_ns request".
#include <perfhost/line_parser.hpp>
#include <perfhost/model/span.hpp>
#include <perfhost/model/step.hpp>
#include <perfhost/number.hpp>
#include <perfhost/parser.hpp>

namespace model = perfhost::model;

struct SpanParser {
  static constexpr perfhost::About about{"span_parser", "Reads a timeline, a span on each line"};
  static constexpr bool lines_stand_alone = true;

  struct Options {
    bool spans = false;
    std::optional<std::string> step;
    void declare(auto& option) {
      option("spans", spans, model::spans_help);
      option("step", step, model::step_help);
    }
  };

  struct Kernel : perfhost::Kernel {
    model::SpanKernel span;
    model::StepKernel step;
    std::string_view request;
    void declare(auto& column) {
      perfhost::Kernel::declare(column);
      span.declare(column);
      step.declare(column);
      column("request", request, "the request being served", perfhost::ColumnRole::other);
    }
  };

  struct Call : perfhost::Call {
    model::SpanCall span;
    model::StepCall step;
    void declare(auto& column) {
      perfhost::Call::declare(column);
      span.declare(column);
      step.declare(column);
    }
  };

  static int score(std::string_view head) { return perfhost::contains(head, "SPAN ") ? 80 : 0; }

  static void line(perfhost::RawLine& line, perfhost::Records<Kernel, Call>& records) {
    const perfhost::RawLine::Stripped bare = line.strip();
    const auto words = perfhost::words(bare.text);
    if (words.size() != 7 || words[0] != "SPAN") return records.foreign(line.text());
    const auto kind = model::span_kind_named(words[1]);
    if (!kind || bare.is_partial || bare.is_repeated) throw perfhost::Malformed("not a span");
    Kernel kernel;
    kernel.op = model::is_mark(*kind) ? "" : words[2];
    kernel.name = words[2];
    kernel.engine = "gpu";
    kernel.scope = bare.scope;
    kernel.span.span_kind = model::name_of(*kind);
    kernel.request = words[6];
    Call call;
    call.span = {.span_start_ns = perfhost::to_int(words[4]),
                 .span_end_ns = perfhost::to_int(words[5]),
                 .track = *kind == model::SpanKind::device ? "stream" : "thread",
                 .span_id = perfhost::to_int(words[3])};
    const auto length_ns = call.span.span_end_ns.value_or(0) - call.span.span_start_ns.value_or(0);
    call.time_ms = model::is_mark(*kind) ? 0 : static_cast<double>(length_ns) / 1e6;
    records.add(kernel, call);
  }
};

PERFHOST_PARSER(SpanParser)
