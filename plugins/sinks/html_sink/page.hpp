// The files of page/ as one document, which embed.cmake makes at build time.
#pragma once

#include <string_view>

namespace perfhost::html {

/// Where the report goes, as JSON. page/report.js describes it.
inline constexpr std::string_view report_placeholder = "{{report}}";

std::string_view page_template();

}  // namespace perfhost::html
