#include "library/survey.hpp"

#include <fmt/core.h>

#include <perfhost/number.hpp>
#include <perfhost/text.hpp>

#include "support/failure.hpp"
#include "support/limits.hpp"

namespace perfhost::host {
namespace {

// A token is the version and two schemas. A schema is "COUNT," and "TYPE,FOLD,ROLE,LENGTH,NAME" for
// each.
constexpr std::string_view token_start = "perfhost " PERFHOST_VERSION ",";

[[noreturn]] void reject_token() {
  throw Failure("the survey is not from perfhost " PERFHOST_VERSION
                "; install the same version on every machine",
                exit_usage);
}

std::int32_t take_number(std::string_view& rest, std::int64_t least, std::int64_t most) {
  const auto [word, after] = cut(rest, ',');
  const auto number = to_int(word);
  if (!number || *number < least || *number > most) reject_token();
  rest = after;
  return static_cast<std::int32_t>(*number);
}

SurveyedColumns::OfStage take_schema(std::string_view& rest) {
  ColumnRoles roles;
  Schema schema(static_cast<std::size_t>(take_number(rest, 0, limits::columns)));
  for (Field& field : schema) {
    field.type = Type{take_number(rest, PERFHOST_BOOL, PERFHOST_TEXT)};
    field.fold = Fold{take_number(rest, PERFHOST_FOLD_SAME, PERFHOST_FOLD_RATE)};
    const ColumnRole role{take_number(rest, PERFHOST_ROLE_KERNEL, PERFHOST_ROLE_CONTEXT)};
    const auto length = static_cast<std::size_t>(take_number(rest, 0, std::ssize(rest)));
    field.name = rest.substr(0, length);
    if (field.name.size() != length) reject_token();
    rest.remove_prefix(length);
    roles.set(field.name, role);
  }
  return {schema, roles};
}

}  // namespace

std::string SurveyedColumns::token() const {
  std::string text(token_start);
  for (const OfStage* stage : {&parsed, &partial}) {
    text += fmt::format("{},", stage->schema.size());
    for (const Field& field : stage->schema) {
      text +=
          fmt::format("{},{},{},{},{}", static_cast<int>(field.type), static_cast<int>(field.fold),
                      static_cast<int>(stage->roles.of(field.name)), field.name.size(), field.name);
    }
  }
  return text;
}

SurveyedColumns SurveyedColumns::from_token(std::string_view token) {
  if (!consume(token, token_start)) reject_token();
  return {take_schema(token), take_schema(token)};
}

Survey::Survey(Names inputs, const SurveyedColumns& columns, bool needs_merge)
    : inputs_(std::move(inputs)), token_(columns.token()) {
  for (const std::string& input : inputs_) pointers_.push_back(input.c_str());
  pointers_.push_back(nullptr);
  abi_ = {sizeof abi_, pointers_.data(), token_.c_str(), needs_merge ? 1 : 0};
}

}  // namespace perfhost::host
