// Numbers and names in sentences.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace perfhost::profile {

/// Three significant digits at least, and no exponent: "0.0312 ms", "1234 ms".
std::string in_ms(double ms);
/// "run.log", or "run.log (rank 1)".
std::string part_name(std::string_view source, std::string_view scope);
/// The texts that are not empty.
std::string joined(const std::vector<std::string>& texts, std::string_view separator);

}  // namespace perfhost::profile
