// Phrases that many messages share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace perfhost::host {

using Names = std::vector<std::string>;

/// The name that `wrong` is probably a slip for.
std::optional<std::string> nearest(std::string_view wrong, const Names& names);

/// "did you mean 'x'?", or else "the `plural` are: a, b".
std::string suggest(std::string_view wrong, const Names& names, std::string_view plural);

std::string join(const Names& names, std::string_view separator = ", ");

/// 2532 as "2,532".
std::string grouped(std::int64_t number);

/// "1 record", "2,532 records".
std::string counted(std::int64_t number, std::string_view noun);

bool is_among(std::string_view name, const Names& names);

}  // namespace perfhost::host
