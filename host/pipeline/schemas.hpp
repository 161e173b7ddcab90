// Puts the columns of several parsers, inputs or roles into one stage's schema.
#pragma once

#include <cstddef>
#include <vector>

#include "pipeline/plan.hpp"

namespace perfhost::host {

/// The type that holds both: a float for two numbers, else text.
Type common_type(Type a, Type b);

/// Adds `columns` to `schema`, matched by name, and gives where each went.
std::vector<std::size_t> unite(Schema& schema, const Schema& columns);

/// Gives a parser stage the record's columns, and those that it has whichever formats it meets.
void start_parser_schema(Node& node);
void add_parser_columns(Node& node, const Schema& columns, const std::vector<ColumnRole>& stated);
/// Adds the context columns that no parser has given.
void end_parser_schema(Node& node);

/// Gives a stream transform's node the columns that it added, less those that give way.
void set_stream_schema(Node& node);

/// Gives a merge the columns of its inputs, and a line for each whose types do not go together.
Names set_merge_schema(Node& node, const Plan& plan);

}  // namespace perfhost::host
