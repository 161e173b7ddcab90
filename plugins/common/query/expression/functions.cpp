#include "common/query/expression/functions.hpp"

#include <algorithm>
#include <cmath>
#include <compare>
#include <vector>

#include "common/query/relational/order.hpp"

namespace perfhost::expression {
namespace {

Value if_finite(double number) { return std::isfinite(number) ? Value(number) : Value(); }

bool both_integers(const Call& call) { return call.is_integer(0) && call.is_integer(1); }

Value add(Call& call) {
  if (!both_integers(call)) return if_finite(call.real(0) + call.real(1));
  std::int64_t result = 0;
  return __builtin_add_overflow(call.integer(0), call.integer(1), &result) ? Value()
                                                                           : Value(result);
}

Value subtract(Call& call) {
  if (!both_integers(call)) return if_finite(call.real(0) - call.real(1));
  std::int64_t result = 0;
  return __builtin_sub_overflow(call.integer(0), call.integer(1), &result) ? Value()
                                                                           : Value(result);
}

Value multiply(Call& call) {
  if (!both_integers(call)) return if_finite(call.real(0) * call.real(1));
  std::int64_t result = 0;
  return __builtin_mul_overflow(call.integer(0), call.integer(1), &result) ? Value()
                                                                           : Value(result);
}

Value divide(Call& call) {
  return call.real(1) == 0 ? Value() : if_finite(call.real(0) / call.real(1));
}

Value modulo(Call& call) {
  if (!both_integers(call)) return if_finite(std::fmod(call.real(0), call.real(1)));
  if (call.integer(1) == 0) return {};
  return Value(call.integer(1) == -1 ? std::int64_t{0} : call.integer(0) % call.integer(1));
}

Value negate(Call& call) {
  if (!call.is_integer(0)) return Value(-call.real(0));
  const std::int64_t number = call.integer(0);
  return number == std::numeric_limits<std::int64_t>::min() ? Value() : Value(-number);
}

Value absolute(Call& call) { return call.real(0) < 0 ? negate(call) : call.value(0); }

Value rounded(Call& call) {
  const double number = call.real(0);
  if (call.size() == 1) return if_finite(std::round(number));
  const double digits = std::clamp(call.real(1), -300.0, 300.0);
  const double scale = std::pow(10.0, std::fabs(digits));
  if (digits < 0) return if_finite(std::round(number / scale) * scale);
  const bool has_more_digits = std::fabs(number * scale) < 0x1p53;
  return if_finite(has_more_digits ? std::round(number * scale) / scale : number);
}

Value as_float(Call& call) {
  const Value value = call.value(0);
  if (value.type() != Type::text) return if_finite(value.real());
  const auto number = to_double(trim(value.text()));
  return number ? if_finite(*number) : Value();
}

Value as_int(Call& call) {
  const Value value = call.value(0);
  if (value.type() == Type::integer) return value;
  if (value.type() == Type::text) {
    if (const auto whole = to_int(trim(value.text()))) return Value(*whole);
  }
  const Value number = as_float(call);
  if (number.is_null() || std::fabs(number.real()) >= 0x1p63) return {};
  return Value(static_cast<std::int64_t>(number.real()));
}

std::strong_ordering order(const Call& call, std::size_t a = 0, std::size_t b = 1) {
  return relational::compare(call.value(a), call.value(b));
}

/// SQL's `and` is settled by any false, and its `or` by any true, even beside a null.
Value settled_by(bool decisive, const Call& call) {
  const auto settles = [&](std::size_t i) {
    return !call.is_null(i) && call.boolean(i) == decisive;
  };
  if (settles(0) || settles(1)) return Value(decisive);
  return call.is_null(0) || call.is_null(1) ? Value() : Value(!decisive);
}

Value is_among(Call& call) {
  bool unknown = false;
  for (std::size_t i = 1; i < call.size(); ++i) {
    if (call.is_null(0) || call.is_null(i)) {
      unknown = true;
    } else if (std::is_eq(order(call, 0, i))) {
      return Value(true);
    }
  }
  return unknown ? Value() : Value(false);
}

Value choose(Call& call) {
  std::size_t i = 0;
  for (; i + 1 < call.size(); i += 2) {
    if (!call.is_null(i) && call.boolean(i)) return call.value(i + 1);
  }
  return i < call.size() ? call.value(i) : Value();
}

Value coalesce(Call& call) {
  for (std::size_t i = 0; i < call.size(); ++i) {
    if (!call.is_null(i)) return call.value(i);
  }
  return {};
}

Value null_if(Call& call) {
  const bool equal = !call.is_null(0) && !call.is_null(1) && std::is_eq(order(call));
  return equal ? Value() : call.value(0);
}

Value extreme(std::strong_ordering better, const Call& call) {
  std::size_t best = 0;
  for (std::size_t i = 1; i < call.size(); ++i) {
    if (order(call, i, best) == better) best = i;
  }
  return call.value(best);
}

constexpr Function operators[]{
    {"+", "n", 2, 2, Kind::number, add},
    {"-", "n", 2, 2, Kind::number, subtract},
    {"*", "n", 2, 2, Kind::number, multiply},
    {"/", "n", 2, 2, Kind::real, divide},
    {"%", "n", 2, 2, Kind::number, modulo},
    {"negate", "n", 1, 1, Kind::number, negate},
    {"==", "s", 2, 2, Kind::boolean, [](Call& call) { return Value(std::is_eq(order(call))); }},
    {"!=", "s", 2, 2, Kind::boolean, [](Call& call) { return Value(std::is_neq(order(call))); }},
    {"<", "s", 2, 2, Kind::boolean, [](Call& call) { return Value(std::is_lt(order(call))); }},
    {"<=", "s", 2, 2, Kind::boolean, [](Call& call) { return Value(std::is_lteq(order(call))); }},
    {">", "s", 2, 2, Kind::boolean, [](Call& call) { return Value(std::is_gt(order(call))); }},
    {">=", "s", 2, 2, Kind::boolean, [](Call& call) { return Value(std::is_gteq(order(call))); }},
    {"and", "b", 2, 2, Kind::boolean, [](Call& call) { return settled_by(false, call); }, true},
    {"or", "b", 2, 2, Kind::boolean, [](Call& call) { return settled_by(true, call); }, true},
    {"not", "b", 1, 1, Kind::boolean, [](Call& call) { return Value(!call.boolean(0)); }},
    {"in", "s", 1, Function::many, Kind::boolean, is_among, true},
};

constexpr Function general_functions[]{
    {"if", "s", 2, Function::many, Kind::alike, choose, true},
    {"coalesce", "s", 1, Function::many, Kind::alike, coalesce, true},
    {"null_if", "s", 2, 2, Kind::alike, null_if, true},
    {"is_null", "a", 1, 1, Kind::boolean, [](Call& call) { return Value(call.is_null(0)); }, true},
    {"min", "s", 2, Function::many, Kind::alike,
     [](Call& call) { return extreme(std::strong_ordering::less, call); }},
    {"max", "s", 2, Function::many, Kind::alike,
     [](Call& call) { return extreme(std::strong_ordering::greater, call); }},
    {"abs", "n", 1, 1, Kind::number, absolute},
    {"round", "ni", 1, 2, Kind::real, rounded},
    {"floor", "n", 1, 1, Kind::real,
     [](Call& call) { return if_finite(std::floor(call.real(0))); }},
    {"ceil", "n", 1, 1, Kind::real, [](Call& call) { return if_finite(std::ceil(call.real(0))); }},
    {"sqrt", "n", 1, 1, Kind::real, [](Call& call) { return if_finite(std::sqrt(call.real(0))); }},
    {"exp", "n", 1, 1, Kind::real, [](Call& call) { return if_finite(std::exp(call.real(0))); }},
    {"log", "n", 1, 1, Kind::real, [](Call& call) { return if_finite(std::log(call.real(0))); }},
    {"log2", "n", 1, 1, Kind::real, [](Call& call) { return if_finite(std::log2(call.real(0))); }},
    {"log10", "n", 1, 1, Kind::real,
     [](Call& call) { return if_finite(std::log10(call.real(0))); }},
    {"pow", "n", 2, 2, Kind::real,
     [](Call& call) { return if_finite(std::pow(call.real(0), call.real(1))); }},
    {"int", "a", 1, 1, Kind::integer, as_int},
    {"float", "a", 1, 1, Kind::real, as_float},
};

const Function* find_in(std::span<const Function> functions, std::string_view name) {
  const auto found = std::ranges::find(functions, name, &Function::name);
  return found != functions.end() ? &*found : nullptr;
}

}  // namespace

Kind Function::parameter(std::size_t position, std::size_t count) const {
  if (name == "if" && position % 2 == 0 && position + 1 < count) return Kind::boolean;
  return Kind{parameters[std::min(position, parameters.size() - 1)]};
}

const Function& operator_named(std::string_view spelling) { return *find_in(operators, spelling); }

const Function* function_named(std::string_view name) {
  const Function* function = find_in(general_functions, name);
  return function != nullptr ? function : find_in(text_functions(), name);
}

std::string function_names() {
  std::string names;
  for (const auto functions : {std::span<const Function>(general_functions), text_functions()}) {
    for (const Function& function : functions) names.append(" ").append(function.name);
  }
  return names.substr(1);
}

}  // namespace perfhost::expression
