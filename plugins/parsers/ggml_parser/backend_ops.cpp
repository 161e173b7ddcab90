#include "backend_ops.hpp"

#include <algorithm>
#include <map>
#include <perfhost/model/accuracy.hpp>

#include "common/base/numbers.hpp"
#include "common/base/text.hpp"
#include "common/model/tensors.hpp"

namespace perfhost::ggml {
namespace {

/// `key=value,key=[a,b]`. The keys change from release to release.
class Parameters {
 public:
  explicit Parameters(std::string_view text) {
    while (!text.empty()) {
      auto [key, rest] = cut(text, '=');
      const bool is_list = consume(rest, "[");
      const Halves value = cut(rest, is_list ? ']' : ',');
      values_[key] = value.before;
      text = value.after;
      if (is_list) consume(text, ",");
    }
  }

  std::string_view text(std::string_view key) const {
    const auto found = values_.find(key);
    return found != values_.end() ? found->second : "";
  }
  /// Throws Malformed if it is absent.
  model::Dims sizes(std::string_view key) const { return sizes_in(text(key)); }
  /// Of a list, the product.
  std::int64_t size(std::string_view key) const { return product(sizes(key)); }

  static std::int64_t product(const model::Dims& sizes) {
    const auto count = model::element_count(sizes);
    if (!count) throw Malformed("unreadable size");
    return *count;
  }

 private:
  std::map<std::string_view, std::string_view> values_;
};

void describe_attention(const Parameters& given, Operation& operation) {
  // The batch and the queries for each head of keys; older releases have only the latter.
  model::Dims repeats = given.sizes(given.text("nr23").empty() ? "nr" : "nr23");
  repeats.insert(repeats.begin(), 1);
  const std::int64_t batch = repeats[repeats.size() - 2];
  const std::int64_t heads = given.size("nh");
  const std::int64_t keys = given.size("kv");
  const std::string_view type = given.text(given.text("type_K").empty() ? "type_KV" : "type_K");
  set_attention(
      {batch, Parameters::product({heads, repeats.back()}), given.size("nb"), given.size("hsk")},
      {batch, heads, keys, given.size("hsk")}, {batch, heads, keys, given.size("hsv")}, type,
      operation);
}

void describe_case(const Parameters& given, Operations& records, Operation& operation) {
  const auto product = [&] {
    return Product{.m = given.size("m"),
                   .n = given.size("n"),
                   .k = given.size("k"),
                   .weight_type = given.text("type_a"),
                   .input_type = given.text("type_b")};
  };
  if (operation.native_op == "MUL_MAT") {
    Product all = product();
    all.weights = given.size("bs");
    all.batch = Parameters::product({all.weights, given.size("nr")});
    set_product(all, records, operation);
  } else if (operation.native_op == "MUL_MAT_ID") {
    set_expert_product(product(), given.size("n_used"), given.size("n_mats"), records, operation);
  } else if (operation.native_op == "FLASH_ATTN_EXT" && !given.text("hsk").empty() &&
             !(given.text("nr23").empty() && given.text("nr").empty())) {
    describe_attention(given, operation);
  }
}

/// The number before `unit`, among `69 runs - 69388.28 us/run - 117.44 MFLOP/run - ...`.
std::optional<double> figure(const std::vector<std::string_view>& words, std::string_view unit) {
  const auto found = std::ranges::find(words, unit);
  const auto value =
      found != words.end() && found != words.begin() ? read_printed_real(found[-1]) : std::nullopt;
  return value >= 0 && value < 1e15 ? value : std::nullopt;
}

/// For a case whose work does not follow from its keys. Both figures are rounded.
void take_printed_work(const std::vector<std::string_view>& words, Operation& operation) {
  if (const auto kilobytes = figure(words, "kB/run"); kilobytes > 0)
    operation.bytes = *kilobytes * 1024;
  double unit = 1;
  for (const std::string_view name : {"kFLOP/run", "MFLOP/run", "GFLOP/run", "TFLOP/run"}) {
    unit *= 1000;
    if (const auto flops = figure(words, name)) operation.flops = *flops * unit;
  }
}

/// `OP(KEYS): RESULT` as the first part with its parenthesis, and the result.
std::optional<Halves> split_case(std::string_view line) {
  std::string_view rest = line;
  const std::string_view op =
      consume_while(rest, [](char c) { return (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_'; });
  const std::size_t end = line.find("):");
  if (op.empty() || !rest.starts_with('(') || end == std::string_view::npos ||
      !contains(line.substr(0, end), "="))
    return std::nullopt;
  return Halves{line.substr(0, end + 1), trim(line.substr(end + 2))};
}

}  // namespace

bool is_timed_case(std::string_view line) {
  return contains(line, " us/run") && split_case(trim(line)).has_value();
}

bool BackendOps::read(std::string_view line, Operations& records) {
  if (consume(line, "Device description:")) {
    device_ = trim(line);
  } else if (line.starts_with("Backend ") && contains(cut(line, ':').before, "/")) {
    backend_ = trim(cut(line, ':').after);
    device_.clear();
  } else if (const auto halves = split_case(line)) {
    if (contains(halves->after, "not supported")) {
      records.skip("unsupported case");
      return true;
    }
    const std::vector<std::string_view> result = words(halves->after);
    const auto microseconds = figure(result, "us/run");
    if (!microseconds) throw Malformed("case without a time");
    const auto [name, keys] = cut(halves->before, '(');
    const bool on_cpu = backend_ == "CPU" || backend_ == "BLAS";
    Operation operation = operation_named(name, on_cpu ? "cpu" : backend_.empty() ? "" : "gpu");
    operation.name = halves->before;
    operation.scope = operation.impl = backend_;
    operation.device_name = device_;
    describe_case(Parameters(keys.substr(0, keys.size() - 1)), records, operation);
    if (operation.shape.empty()) take_printed_work(result, operation);
    cases_.push_back(
        {std::move(operation), {.time_ms = *microseconds / 1000, .line = records.line()}});
    return true;
  } else {
    return false;
  }
  records.skip("header");
  return true;
}

void BackendOps::finish(Operations& records) {
  const bool has_one_backend = std::ranges::all_of(cases_, [&](const Case& each) {
    return each.operation.impl == cases_.front().operation.impl;
  });
  for (auto& [operation, call] : cases_) {
    if (has_one_backend) operation.scope.clear();
    records.add(operation, call);
  }
}

}  // namespace perfhost::ggml
