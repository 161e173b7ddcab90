#include "common/formats/chrome_trace/decoder.hpp"

#include <simdjson.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <optional>
#include <perfhost/number.hpp>
#include <string>
#include <vector>

#include "common/formats/chrome_trace/json.hpp"

namespace perfhost::trace {
namespace {

namespace ondemand = simdjson::ondemand;
static_assert(Decoder::padding >= simdjson::SIMDJSON_PADDING);

/// Exact for up to three decimals, as a double is not at the size that clocks reach.
std::optional<std::int64_t> to_ns(std::string_view microseconds, std::int64_t max_us) {
  std::string_view rest = microseconds;
  std::uint64_t digits = 0;
  const auto add_digit = [&](char c) {
    if (!is_digit(c)) return false;
    digits = (digits * 10) + static_cast<std::uint64_t>(c - '0');
    return true;
  };
  const std::size_t whole = consume_while(rest, add_digit).size();
  std::size_t decimals = consume(rest, ".") ? consume_while(rest, add_digit).size() : 0;
  if (rest.empty() && whole > 0 && whole <= 16 && decimals <= 3) [[likely]] {
    for (; decimals < 3; ++decimals) digits *= 10;
    if (digits > static_cast<std::uint64_t>(max_us) * 1000) return std::nullopt;
    return static_cast<std::int64_t>(digits);
  }
  const std::optional<double> value = to_double(microseconds);
  if (!value || !(std::fabs(*value) <= static_cast<double>(max_us))) return std::nullopt;
  const double floor = std::floor(*value);
  return (static_cast<std::int64_t>(floor) * 1000) + std::llround((*value - floor) * 1000);
}

/// `raw` points after the opening quote of a key, in padded text.
bool is_key(const char* raw, std::string_view key) {
  if (key.size() >= Decoder::padding)
    return std::strncmp(raw, key.data(), key.size()) == 0 && raw[key.size()] == '"';
  return raw[key.size()] == '"' && std::memcmp(raw, key.data(), key.size()) == 0;
}

[[gnu::noinline]] bool unescape(ondemand::value& value, std::string_view& text) {
  return !value.get_string().get(text);
}

template <class Container>
[[gnu::noinline]] bool read_json(ondemand::value& value, std::string_view& text) {
  Container container;
  return !value.get(container) && !container.raw_json().get(text);
}

/// Calls `read(key, value)` for each field, until it returns false. False unless all were read.
bool read_fields(auto&& holder, auto&& read) {
  ondemand::object object;
  if (holder.get_object().get(object)) return false;
  for (auto result : object) {
    ondemand::field member;
    if (std::move(result).get(member) || !read(member.key().raw(), member.value())) return false;
  }
  return true;
}

}  // namespace

class Decoder::Implementation {
 public:
  explicit Implementation(std::span<const std::string_view> arguments)
      : keys_(arguments.begin(), arguments.end()),
        asked_(arguments.size()),
        name_(static_cast<std::size_t>(std::ranges::find(keys_, "name") - keys_.begin())) {
    if (name_ == keys_.size()) keys_.emplace_back("name");
    fields_.resize(field::arguments + keys_.size());
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      starting_with_[static_cast<unsigned char>(keys_[i].front())].push_back(i);
    }
  }

  [[gnu::flatten]] Fields decode(std::string_view json) {
    ondemand::document document;
    if (!open(json, document)) return {};

    has_escapes_ = json.find('\\') != std::string_view::npos;
    std::ranges::fill(fields_, std::string_view());
    const bool is_valid = read_fields(document, [&](const char* key, ondemand::value& value) {
      if (is_key(key, "ph")) return read_text(value, fields_[field::phase]);
      if (is_key(key, "cat")) return read_text(value, fields_[field::category]);
      if (is_key(key, "name")) return read_text(value, fields_[field::name]);
      if (is_key(key, "pid")) return read_text(value, fields_[field::process]);
      if (is_key(key, "tid")) return read_text(value, fields_[field::thread]);
      if (is_key(key, "ts")) return read_text(value, fields_[field::start]);
      if (is_key(key, "dur")) return read_text(value, fields_[field::duration]);
      return !is_key(key, "args") || read_arguments(value);
    });
    const bool is_all = document.current_location().error() == simdjson::OUT_OF_BOUNDS;
    if (!is_valid || !is_all) return {};
    fields_[field::name_argument] = fields_[field::arguments + name_];
    return Fields(fields_).first(field::arguments + asked_);
  }

 private:
  bool open(std::string_view json, ondemand::document& document) {
    const auto iterate = [&](const char* data, std::size_t size) {
      return implementation_.iterate(data, size, size + padding).get(document);
    };
    const simdjson::error_code error = iterate(json.data(), json.size());
    if (error != simdjson::UTF8_ERROR) return error == simdjson::SUCCESS;
    mend(json);
    return iterate(mended_.data(), mended_.size() - padding) == simdjson::SUCCESS;
  }

  [[gnu::noinline]] void mend(std::string_view latin1) {
    mended_ = to_utf8(latin1).append(padding, ' ');
  }

  /// The content of a string, and the JSON text of anything else.
  bool read_text(ondemand::value& value, std::string_view& text) const {
    std::string_view token = value.raw_json_token();
    while (!token.empty() && is_space(token.back())) token.remove_suffix(1);
    if (token.starts_with('"')) {
      if (token.size() < 2 || token.back() != '"') return false;
      text = {token.data() + 1, token.size() - 2};
      return !has_escapes_ || unescape(value, text);
    }
    if (token.starts_with('[')) return read_json<ondemand::array>(value, text);
    if (token.starts_with('{')) return read_json<ondemand::object>(value, text);
    text = token;
    return !token.empty();
  }

  bool read_arguments(ondemand::value& arguments) {
    if (!arguments.raw_json_token().starts_with('{')) return true;
    return read_fields(arguments, [&](const char* key, ondemand::value& value) {
      for (const std::size_t i : starting_with_[static_cast<unsigned char>(*key)]) {
        if (is_key(key, keys_[i])) return read_text(value, fields_[field::arguments + i]);
      }
      return true;
    });
  }

  std::vector<std::string_view> keys_;  // those that were asked for, and then `name`
  std::size_t asked_;
  std::size_t name_;
  std::vector<std::string_view> fields_;
  std::array<std::vector<std::size_t>, 256> starting_with_;  // the keys with each first letter
  ondemand::parser implementation_;
  std::string mended_;
  bool has_escapes_ = false;
};

Decoder::Decoder(std::span<const std::string_view> arguments)
    : implementation_(std::make_unique<Implementation>(arguments)) {}

Decoder::~Decoder() = default;

Fields Decoder::decode(std::string_view json) { return implementation_->decode(json); }

[[gnu::flatten]] Numbers numbers_of(Fields fields, const Keys& keys) {
  if (fields.empty()) return {Verdict::invalid};
  const auto timed = [&](Verdict if_possible, std::string_view duration) -> Numbers {
    const auto start_ns = to_ns(fields[field::start], max_start_us);
    const auto duration_ns = to_ns(duration, max_duration_us);
    if (!start_ns || !duration_ns || *duration_ns < 0) return {Verdict::untimed};
    Numbers numbers{if_possible, *start_ns, *duration_ns, Event().counters};
    for (std::size_t i = 0; i < keys.counters; ++i)
      numbers.counters.at(i) = to_whole(fields[field::arguments + i]).value_or(no_counter);
    return numbers;
  };
  const std::string_view phase = fields[field::phase];
  if (phase == "X") [[likely]]
    return timed(Verdict::complete, fields[field::duration]);
  if (phase == "B" || phase == "E") return timed(phase == "B" ? Verdict::begin : Verdict::end, "0");
  if (phase == "M" && fields[field::name] == "thread_name") return {Verdict::thread_name};
  return {phase.empty() && !fields[field::duration].empty() ? Verdict::invalid : Verdict::marker};
}

}  // namespace perfhost::trace
