// Which parser reads an input.
#pragma once

#include <string_view>
#include <vector>

#include "input/source.hpp"
#include "loader/catalog.hpp"

namespace perfhost::host {

/// Scores a growing head until a parser claims it. Throws NothingToRead if none does, and
/// an InputFailure if two do equally.
const Plugin& detect_parser(Source& source, Catalog& catalog);

/// The parsers other than `chosen` that are fairly sure of this text.
Names other_parsers_for(std::string_view text, const Plugin& chosen, Catalog& catalog);

}  // namespace perfhost::host
