#include "columns.hpp"

#include <fmt/core.h>

#include <cmath>
#include <perfhost/fields.hpp>
#include <perfhost/number.hpp>
#include <perfhost/vocabulary.hpp>
#include <set>

#include "common/base/numbers.hpp"
#include "common/base/units.hpp"

namespace perfhost::regex {
namespace {

[[noreturn]] void refuse(const std::string& name, std::string_view text, const char* kind) {
  throw Malformed("group that is no number",
                  fmt::format("{} is {}, which is no {}", name, in_quotes(text), kind));
}

std::optional<std::int64_t> integer_of(const std::string& name, std::string_view text) {
  const auto integer = to_int(text);
  if (!integer && !text.empty()) refuse(name, text, "whole number");
  return integer;
}

Halves assignment_in(const char* option, const std::string& item) {
  const auto [name, value] = cut(item, '=');
  if (trim(name).empty() || trim(value).empty())
    throw OptionError(option, fmt::format("{} is not of the form 'name = value'", in_quotes(item)));
  return {trim(name), trim(value)};
}

Field field_named(const std::string& name, const Options& options) {
  if (const Term* term = find_term(name)) return term->field();
  for (const std::string& item : options.types) {
    const auto [column, word] = assignment_in("types", item);
    if (column != name) continue;
    for (const Type type : {Type::integer, Type::real, Type::text}) {
      if (name_of(type) == word) return {name, type, Fold::same, "a group of the pattern"};
    }
    throw OptionError("types",
                      fmt::format("{} is no type; use int, float or text", in_quotes(word)));
  }
  const Term* term = find_unreserved_term(name);
  return term != nullptr ? term->field()
                         : Field{name, Type::text, Fold::same, "a group of the pattern"};
}

}  // namespace

Columns::Columns(const Options& options, Binder& binder) : pattern(options.pattern, RE2::Quiet) {
  if (options.format != 1)
    throw OptionError(
        "format",
        fmt::format("format is {}, and this perfhost reads format 1; upgrade it", options.format));
  if (!pattern.ok())
    throw OptionError("pattern",
                      "the pattern is no regular expression: " + printable(pattern.error()));
  if (pattern.CapturingGroupNames().empty())
    throw OptionError("pattern", R"(the pattern has no named group, such as (?P<time_ms>[\d.]+))");
  std::vector<Target> targets;
  for (const auto& [group, name] : pattern.CapturingGroupNames())
    targets.push_back({name, static_cast<std::size_t>(group)});
  for (const std::string& item : options.constants) {
    const auto [name, value] = assignment_in("constants", item);
    targets.push_back({std::string(name), 0, std::string(value)});
  }
  std::set<std::string> names;
  for (const Target& target : targets) {
    const char* const option = target.group == 0 ? "constants" : "pattern";
    if (!names.insert(target.name).second || target.name == "source" || target.name == "line")
      throw OptionError(option, fmt::format("the column {} is set twice; rename or remove one",
                                            in_quotes(target.name)));
    try {
      add(target, options, binder);
    } catch (const Malformed& fault) {
      throw OptionError(option, fault.detail());
    }
  }
  for (const std::string& item : options.types) {
    const std::string name(assignment_in("types", item).before);
    if (!names.contains(name) || find_term(name) != nullptr)
      throw OptionError("types", fmt::format("{} is not a column of your own, so it takes no type",
                                             in_quotes(name)));
  }
}

void Columns::add(const Target& target, const Options& options, Binder& binder) {
  const auto [stem, unit] = cut_last(target.name, '_');
  if (const auto ns = ns_in(unit); ns && (stem == "time" || stem == "start")) {
    number_of(target.name, target.constant);
    times.push_back({target, stem == "time" ? &Call::time_ms : &Call::start_ms, 1e6 / *ns});
  } else if (find_column(schema_of<Kernel>(), target.name)) {
    Kernel trial;
    set_member(trial, target.name, target.constant);
    of_kernel.push_back(target);
  } else {
    const Field field = field_named(target.name, options);
    own.push_back({target, binder.add(field), field.type});
    value_of(own.back(), target.constant);
  }
}

void set_member(Kernel& kernel, const std::string& name, std::string_view text) {
  auto set = [&]<class Member>(const char* column, Member& member) {
    if (name != column || text.empty()) return;
    if constexpr (std::is_same_v<Member, std::string>) {
      member = text;
    } else {
      member = integer_of(name, text);
    }
  };
  kernel.declare(set);
}

std::optional<double> number_of(const std::string& name, std::string_view text) {
  if (text.empty()) return std::nullopt;
  auto number = to_double(text);
  if (!number) number = read_printed_real(text);
  if (!number || !std::isfinite(*number)) refuse(name, text, "number");
  return number;
}

Value value_of(const OwnTarget& target, std::string_view text) {
  if (target.type == Type::integer) return Value(integer_of(target.name, text));
  if (target.type == Type::real) return Value(number_of(target.name, text));
  return text.empty() ? Value() : Value(text);
}

}  // namespace perfhost::regex
