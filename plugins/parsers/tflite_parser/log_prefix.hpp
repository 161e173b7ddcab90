// What TFLite's logger and Android's logcat put in front of a line.
#pragma once

#include <string_view>

namespace perfhost::tflite {

/// The trimmed line without `INFO: ` and without a logcat prefix of any tag.
std::string_view without_log_prefix(std::string_view line);

}  // namespace perfhost::tflite
