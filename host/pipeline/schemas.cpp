#include "pipeline/schemas.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <perfhost/binder.hpp>
#include <set>

namespace perfhost::host {

Type common_type(Type a, Type b) {
  if (a == b) return a;
  return is_number(a) && is_number(b) ? Type::real : Type::text;
}

std::vector<std::size_t> unite(Schema& schema, const Schema& columns) {
  std::map<std::string, std::size_t> known;
  for (const Field& field : schema) known.emplace(field.name, known.size());
  std::vector<std::size_t> places;
  for (const Field& field : columns) {
    const std::size_t place = known.try_emplace(field.name, schema.size()).first->second;
    if (place == schema.size()) schema.push_back(field);
    schema[place].type = common_type(schema[place].type, field.type);
    places.push_back(place);
  }
  return places;
}

void start_parser_schema(Node& node) {
  node.roles = node.stage.roles;
  for (const Term& term : record_terms) {
    node.schema.push_back(term.field());
    node.roles.merge(node.schema.back().name, detail::default_role(node.schema.back(), false));
  }
  unite(node.schema, node.stage.columns);
}

void add_parser_columns(Node& node, const Schema& columns, const std::vector<ColumnRole>& stated) {
  node.column_maps.push_back(unite(node.schema, columns));
  const std::vector<ColumnRole> roles = parser_roles(columns, stated);
  for (std::size_t i = 0; i < columns.size(); ++i) node.roles.merge(columns[i].name, roles[i]);
}

void end_parser_schema(Node& node) {
  for (const Term& term : context_terms) {
    if (find_column(node.schema, term.name)) continue;
    node.schema.push_back(term.field());
    node.roles.set(node.schema.back().name, ColumnRole::context);
  }
}

void set_stream_schema(Node& node) {
  const Instance& instance = node.instances[0];
  for (std::size_t i = 0; i < instance.columns.size(); ++i) {
    node.roles.merge(instance.columns[i].name, instance.roles[i]);
  }
  std::vector<std::size_t>& places = node.column_maps.emplace_back();
  std::set<std::string_view> placed;
  for (std::size_t i = 0; i < instance.columns.size(); ++i) {
    const Field& field = instance.columns[i];
    const bool stays =
        instance.roles[i] == node.roles.of(field.name) && placed.insert(field.name).second;
    places.push_back(stays ? node.schema.size() : no_column);
    if (stays) node.schema.push_back(field);
  }
}

Names set_merge_schema(Node& node, const Plan& plan) {
  std::map<std::string, Type> own_types;  // of the columns that are no context in some input
  for (const std::size_t index : node.inputs) {
    const Node& input = plan.nodes[index];
    for (const Field& field : input.schema) {
      node.roles.merge(field.name, input.roles.of(field.name));
      if (input.roles.of(field.name) != ColumnRole::context)
        own_types.emplace(field.name, field.type);
    }
  }
  Names faults;
  for (const std::size_t index : node.inputs) {
    const Node& input = plan.nodes[index];
    const auto gives_way = [&](const Field& field) {
      const auto own = own_types.find(field.name);
      return input.roles.of(field.name) == ColumnRole::context && own != own_types.end() &&
             own->second != field.type;
    };
    Schema columns = input.schema;
    std::erase_if(columns, gives_way);
    const Schema before = node.schema;
    const std::vector<std::size_t> places = unite(node.schema, columns);
    std::vector<std::size_t>& map = node.column_maps.emplace_back();
    auto next = places.begin();
    for (const Field& field : input.schema) {
      const std::size_t place = map.emplace_back(gives_way(field) ? no_column : *next++);
      if (place >= before.size() || before[place].type == field.type ||
          is_number(node.schema[place].type))
        continue;
      faults.push_back(fmt::format(
          "column {} is {} in '{}', but {} in an earlier input; rename or convert one",
          in_quotes(field.name), name_of(field.type), input.stage.id, name_of(before[place].type)));
    }
  }
  return faults;
}

}  // namespace perfhost::host
