#include "kit/probes.hpp"

#include <fmt/core.h>

#include <perfhost/parser.hpp>
#include <perfhost/sink.hpp>
#include <perfhost/transform.hpp>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/transform.hpp>

namespace perfhost::host {
namespace {

struct ProbeParser {
  static constexpr About about{"probe_parser", "Reads invented records"};
  static constexpr std::array markers{"probe|"};

  static std::optional<Entry<>> split(std::string_view line) {
    const auto [descriptor, time] = cut_last(line, '|');
    return Entry<>{descriptor, {.time_ms = to_double(time)}};
  }

  static Description<> describe(std::string_view descriptor, const Header& /*header*/) {
    const auto fields = perfhost::split(descriptor, '|');
    if (fields.size() != 4) return declined;
    Kernel kernel;
    kernel.library = "probe";
    kernel.op = kernel.native_op = fields[1];
    kernel.name = fields[2];
    kernel.shape = fields[3];
    if (!kernel.shape.empty())
      kernel.dtype = kernel.src_dtype = kernel.wei_dtype = kernel.dst_dtype = "f32";
    return kernel;
  }
};

struct ProbeColumns {
  static constexpr About about{"probe_columns", "Fills the shared columns"};

  explicit ProbeColumns(Binder& binder) {
    auto added = shared_terms | ranges::views::transform(&Term::field) | ranges::to<Schema>();
    const auto fill = [](const Batch& in, const Reporter& /*reporter*/) {
      std::vector<Column> columns;
      for (const Term& term : shared_terms) {
        ColumnBuilder column(term.type);
        for (std::size_t row = 0; row < in.rows(); ++row) column.append(Value(std::int64_t{4}));
        columns.push_back(column.finish());
      }
      return Batch(in.rows(), std::move(columns));
    };
    binder.step({}, std::move(added), fill, Existing::fill_nulls);
  }
};

class ProbeSink {
 public:
  static constexpr About about{"probe_sink", "Prints every value"};

  explicit ProbeSink(Binder& binder)
      : out_(binder.stage().output({"-"})), schema_(binder.schema()) {
    for (const Field& field : schema_) binder.read(field.name);
  }

  void consume(const Batch& batch) {
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      for (std::size_t column = 0; column < schema_.size(); ++column) {
        const Value value = batch[column].value(row);
        if (!value.is_null())
          out_ << schema_[column].name << '=' << printable(to_string(value)) << '\t';
      }
      out_ << '\n';
    }
  }

 private:
  Output& out_;
  Schema schema_;
};

}  // namespace

std::vector<Plugin> probe_plugins() {
  static const std::array descriptors{detail::describe_parser<ProbeParser>(),
                                      detail::describe_transform<ProbeColumns>(),
                                      detail::describe_stream<ProbeSink>(PERFHOST_KIND_SINK, {})};
  std::vector<Plugin> plugins;
  plugins.reserve(descriptors.size());
  for (const perfhost_plugin& descriptor : descriptors)
    plugins.push_back(adopt_plugin(&descriptor, descriptor.name));
  return plugins;
}

std::string probe_log() {
  std::string log;
  for (int turn = 1; turn <= 12; ++turn) {
    log += fmt::format(
        "probe|convolution|first|mb1_ic3oc8_ih8oh8kh3sh1dh0ph1_iw8ow8kw3sw1dw0pw1|1.{0}\n"
        "probe|reorder|caf\xC3\xA9, \"<b>\" ='x'|8x8|0.0{0}\n"
        "probe|matmul||8x8:8x4|0.{0}\n"
        "probe|unknown|no shape or time||\n",
        turn);
  }
  return log;
}

}  // namespace perfhost::host
