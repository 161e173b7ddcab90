// Uses the parts of the SDK that need no host, as a vendor's unit tests do. It includes each header
// by its name, and prints the checks that fail.
#include <cstdio>
#include <perfhost/batch.hpp>
#include <perfhost/binder.hpp>
#include <perfhost/column.hpp>
#include <perfhost/document.hpp>
#include <perfhost/error.hpp>
#include <perfhost/event_parser.hpp>
#include <perfhost/fields.hpp>
#include <perfhost/hash.hpp>
#include <perfhost/header.hpp>
#include <perfhost/lines.hpp>
#include <perfhost/number.hpp>
#include <perfhost/options.hpp>
#include <perfhost/parser.hpp>
#include <perfhost/plugin.hpp>
#include <perfhost/prefix.hpp>
#include <perfhost/record.hpp>
#include <perfhost/records.hpp>
#include <perfhost/reporter.hpp>
#include <perfhost/schema.hpp>
#include <perfhost/serial_parser.hpp>
#include <perfhost/sink.hpp>
#include <perfhost/stage.hpp>
#include <perfhost/text.hpp>
#include <perfhost/transform.hpp>
#include <perfhost/value.hpp>
#include <perfhost/vocabulary.hpp>

#define CHECK(...) check((__VA_ARGS__), #__VA_ARGS__)

namespace {
using namespace perfhost;
using namespace std::literals;

int checks = 0;

void check(bool holds, const char* claim) {
  ++checks;
  if (!holds) std::printf("false: %s\n", claim);
}

void text() {
  CHECK(is_digit('7') && is_letter('x') && is_space('\t') && contains("abc", "b"));
  CHECK(trim(" a ") == "a" && to_lower("AB") == "ab");
  std::string_view rest = "ab12;";
  CHECK(consume(rest, "ab") && consume_while(rest, is_digit) == "12" && rest == ";");
  const Halves first = cut("a,b,c", ',');
  CHECK(first.before == "a" && first.after == "b,c" && cut_last("a,b,c", ',').after == "c");
  CHECK(split("a,,b", ',').size() == 3 && words(" a  b ").size() == 2);
  CHECK(utf8_length("\xC3\xA9") == 2 && is_ascii("a") && !is_utf8("\xE9"));
  CHECK(to_utf8("\xE9") == "\xC3\xA9" && printable("\x1b") == "\\x1b");
  CHECK(in_quotes("a") == "'a'" && in_quotes("abcdef", 2) == "'a...f'");
  CHECK(hash("a") == hash("a", 0) && hash("a") != hash("b") && mix(1, 2) != mix(2, 1));
  Header header;
  header.set("isa", "avx2");
  CHECK(header.get("isa") == "avx2");
}

void lines() {
  std::string_view line = "[1,3]<stdout>:x";
  const auto [name, prefixes, is_partial, is_repeated] = strip_prefixes(line);
  CHECK(line == "x" && name == "rank 3" && prefixes == 1 && !is_partial && !is_repeated);
  line = "node1: [2] x";
  const Origin origin = strip_prefixes(line, PrefixRules{.has_hosts = true, .most_prefixes = 1});
  CHECK(origin.name == "node1" && line == "[2] x");
  CHECK(names_hosts("node1: a\nnode1: b\n") && !names_hosts("a\nb\n"));
  CHECK(any_line("a\n[0] \x1b[1mb\n", [](std::string_view each) { return each == "b"; }));
  CHECK(undecorated("[0] a,b\n[0] 1,2\n") == "a,b\n1,2\n");
}

void values() {
  CHECK(to_int("12") == 12 && to_double("0.5") == 0.5 && !to_int("x"));
  std::string out;
  append_number(out, std::int64_t{3});
  append_number(out, 0.25);
  append_value(out, Value(true));
  CHECK(out == "30.25true" && to_string(Value("a"sv)) == "a");
  CHECK(Value().is_null() && Value(std::optional<double>()) == Value() && Value(true).boolean());
  CHECK(Value(std::int64_t{2}).integer() == 2 && Value(0.5).real() == 0.5);
  CHECK(Value("a"sv).text() == "a" && Value(true).type() == Type::boolean);
  CHECK(name_of(Type::real) == "float" && is_number(Type::integer) && !is_number(Type::text));
}

void schemas() {
  const auto [name, type, fold, help] = standard_field("calls");
  CHECK(name == "calls" && type == Type::integer && fold == Fold::sum && !help.empty());
  const auto& [term_name, term_type, term_fold, term_help] = *find_term("gflops");
  CHECK(term_name == "gflops" && term_type == Type::real && term_fold == Fold::rate);
  CHECK(!term_help.empty() && find_term("no such column") == nullptr);
  const Term& source = record_terms[0];
  CHECK(source.field().name == "source" && std::size(shared_terms) >= 24);
  CHECK(find_term("min_ms")->fold == Fold::min && find_term("time_ms")->fold == Fold::mean);
  const Schema schema = schema_of<All<Kernel, Call>>();
  CHECK(find_column(schema, "shape") && !find_column(schema, "rank"));
  const auto [time_ms, start_ms, line] = Call{1.0, 2.0, 3};
  CHECK(time_ms == 1 && start_ms == 2 && line == 3 && Kernel{"acme"}.library == "acme");
  [[maybe_unused]] const IfPresent tag = if_present;
}

void columns() {
  ColumnBuilder builder(Type::text);
  builder.reserve(3);
  builder.append_text("a");
  builder.append_null();
  builder.append(Value("c"sv));
  CHECK(builder.type() == Type::text && builder.size() == 3);
  const Column texts = builder.finish();
  CHECK(!texts.is_absent() && texts.has_nulls() && texts.is_null(1) && texts.text(2) == "c");
  const Column::Buffers buffers = texts.buffers();
  CHECK(buffers.validity != nullptr && buffers.values != nullptr && *buffers.characters == 'a');
  const Column view(texts.type(), texts.size(), buffers, texts.owner());
  CHECK(view.value(0) == Value("a"sv) && view.values<std::int32_t>()[0] == 0);
  const std::vector<std::int32_t> last{2};
  CHECK(take(texts, last).text(0) == "c" && repeat(Value(0.5), 2).real(1) == 0.5);

  ColumnBuilder truths(Type::boolean);
  ColumnBuilder integers(Type::integer);
  ColumnBuilder reals(Type::real);
  truths.append_bool(true);
  integers.append_integer(4);
  reals.append_real(0.5);
  const Batch row(1, {truths.finish(), integers.finish(), reals.finish()});
  CHECK(row.column(0).boolean(0) && row.column(1).integer(0) == 4 && row[2].real(0) == 0.5);
  CHECK(row[0].boolean(0) && row[1].integer(0) == 4 && row[2].value(0) == Value(0.5));
}

void batches() {
  const Keys keys(std::vector<std::int32_t>{1, 0, 1});
  Batch batch(Keys(keys.span(), keys.owner()), 2);
  BatchBuilder kernels(Schema{Field{"op", Type::text, Fold::same, ""}});
  for (const std::string_view op : {"a", "b"}) {
    kernels.set(0, Value(op));
    kernels.end_row();
  }
  CHECK(kernels.rows() == 2 && rows_per_batch > 0);
  batch.set(0, kernels.finish().column(0), Table::kernels);
  const std::vector<std::size_t> first{0};
  CHECK(batch.rows() == 3 && batch.kernels() == 2 && batch.width() == 1 && !batch.is_flat());
  CHECK(batch.key(0) == 1 && batch.keys().span().size() == 3 && batch[0].text(2) == "b");
  CHECK(batch.table(0) == Table::kernels && batch.all_per_kernel(first));
  CHECK(batch.without_columns()[0].is_null(0) && batch.select(first).kernel_table().rows() == 2);
  CHECK(batch.flatten().is_flat() && batch.flat_column(0).size() == 3);
  CHECK(batch.take(std::vector<std::int32_t>{1}).kernels() == 1);
  CHECK(batch.filter([](std::size_t row) { return row > 0; }).rows() == 2);
  CHECK(Cells(batch.column(0), nullptr).text(0) == "a");

  Writer<Call> writer;
  writer.add(Call{.time_ms = 2});
  writer.add(std::optional<Call>());
  CHECK(writer.width() == 3 && writer.rows() == 2);
  const Reader<Call> reader({0, 1, 2});
  CHECK(reader.columns().size() == 3);
  CHECK(reader.for_each(writer.finish(), [](const Call& call) { CHECK(call.time_ms == 2); }) == 1);
}

void errors() {
  CHECK(OptionError("by", "wrong").option() == "by" && Malformed("a", "b").detail() == "b");
  CHECK(Error("wrong").what() == "wrong"sv && std::is_base_of_v<std::exception, Stopped>);
}

}  // namespace

int main() {
  for (const auto group : {text, lines, values, schemas, columns, batches, errors}) group();
  std::printf("%d checks\n", checks);
}
