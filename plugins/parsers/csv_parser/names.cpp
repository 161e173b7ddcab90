#include "names.hpp"

#include <algorithm>
#include <perfhost/vocabulary.hpp>

#include "common/base/text.hpp"

namespace perfhost::csv {
namespace {

/// Lower case words with one underscore between them.
std::string snake_case(std::string_view heading) {
  std::string spaced = to_lower(heading);
  for (const std::string_view wide_mark : {"\uFF08", "\uFF09", "\u00A0"}) {
    for (std::size_t at = 0; (at = spaced.find(wide_mark, at)) != std::string::npos;) {
      spaced.replace(at, wide_mark.size(), wide_mark.size(), ' ');
    }
  }
  const auto is_punctuation = [](char c) {
    return !is_letter(c) && !is_digit(c) && c != '%' && static_cast<unsigned char>(c) < 0x80;
  };
  std::ranges::replace_if(spaced, is_punctuation, ' ');
  std::string name;
  for (const std::string_view word : words(spaced)) append_item(name, "_", word);
  return name;
}

bool is_one_of(std::string_view name, std::string_view list) { return is_among(name, words(list)); }

}  // namespace

std::string_view record_column(std::string_view heading) {
  const std::string name = snake_case(heading);
  const auto* term = std::ranges::find(record_terms, name, &Term::name);
  return term != std::end(record_terms) ? term->name : "";
}

bool names_a_time(std::string_view heading) {
  const std::string name = snake_case(heading);
  const auto [stem, last] = cut_last(name, '_');
  return is_one_of(time_unit(last) ? stem : name,
                   "time duration dur latency elapsed elapsed_time exec_time execution_time "
                   "avg_time average_time mean_time");
}

std::optional<TimeUnit> unit_of_heading(std::string_view heading) {
  const std::string name = snake_case(heading);
  return time_unit(name.substr(name.rfind('_') + 1));
}

std::optional<TimeUnit> lone_unit(std::string_view cell) { return time_unit(snake_case(cell)); }

std::optional<Type> customary_type(std::string_view name) {
  if (name.ends_with("_ms") || name.ends_with("_pct") || is_one_of(name, "eff us_w ratio")) {
    return Type::real;
  }
  if (is_one_of(name, "mb g ic oc id od kd sd dd pd ih oh kh sh dh ph iw ow kw sw dw pw")) {
    return Type::integer;
  }
  if (is_one_of(name, "bad large")) return Type::boolean;
  if (is_one_of(name, "aux problem positions shapes")) return Type::text;
  return std::nullopt;
}

}  // namespace perfhost::csv
