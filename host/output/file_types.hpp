// What the name of an output says about its content.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace perfhost::host {

/// "markdown" for `a.md` or `a.MD.gz`. Nothing for an extension that promises no format, such as
/// `.txt` or `.out`.
std::optional<std::string> format_named_by(std::string_view path);

}  // namespace perfhost::host
