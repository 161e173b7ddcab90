// `perfhost list`: all that can be named, where it came from, and the files that are not used.
#pragma once

#include "cli/page.hpp"
#include "loader/catalog.hpp"

namespace perfhost::host {

void list_all(Page& page, const Installation& installation, Catalog& catalog);

}  // namespace perfhost::host
