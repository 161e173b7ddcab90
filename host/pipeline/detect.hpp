// Which parser reads an input.
#pragma once

#include <string_view>
#include <vector>

#include "input/expand.hpp"
#include "loader/catalog.hpp"

namespace perfhost::host {

/// Scores a growing head until a parser claims it. Throws NothingToRead if none does, and
/// an InputFailure if two do equally.
const Plugin& detect_parser(Source& source, Catalog& catalog);

/// The parsers other than `chosen` that are fairly sure of this text.
Names other_parsers_for(std::string_view text, const Plugin& chosen, Catalog& catalog);

/// A shortcut for many files: what detect_parser() would give for each, or null for it to decide.
std::vector<const Plugin*> detect_plain_files(const Sources& sources, Catalog& catalog,
                                              std::size_t threads);

}  // namespace perfhost::host
