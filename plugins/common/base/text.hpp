// What shipped plugins need beyond <perfhost/text.hpp>. Unlike that, it is not promised to vendors.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <perfhost/text.hpp>
#include <string>
#include <string_view>
#include <utility>

namespace perfhost {

/// Removes `suffix` if `text` ends with it, and says whether it did.
constexpr bool consume_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

/// Appends `item`, after `separator` unless it is the first, and gives `list` back.
inline std::string& append_item(std::string& list, std::string_view separator,
                                std::string_view item) {
  if (!list.empty()) list += separator;
  return list += item;
}

/// The texts, empty ones too, with `separator` between them.
template <class Texts = std::initializer_list<std::string_view>>
std::string join(Texts&& texts, std::string_view separator = ", ") {
  std::string all;
  for (bool is_first = true; const auto& text : texts) {
    all.append(std::exchange(is_first, false) ? "" : separator).append(text);
  }
  return all;
}

/// The same without the empty ones, such as the clauses of a sentence that do not apply.
template <class Texts = std::initializer_list<std::string_view>>
std::string join_nonempty(Texts&& texts, std::string_view separator = ", ") {
  std::string all;
  for (const auto& text : texts) {
    if (!std::string_view(text).empty()) append_item(all, separator, text);
  }
  return all;
}

constexpr bool is_among(const auto& item, const auto& items) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

std::string to_upper(std::string_view text);

/// "1 layer", "2 layers".
std::string counted(std::size_t count, std::string_view noun);

/// Whether `part` is a view into `whole`.
inline bool lies_within(std::string_view part, std::string_view whole) {
  return std::less_equal{}(whole.begin(), part.begin()) &&
         std::less_equal{}(part.end(), whole.end());
}

}  // namespace perfhost
