#include "common/query/expression/compiler.hpp"

#include <fmt/core.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <initializer_list>
#include <perfhost/text.hpp>
#include <utility>

#include "common/query/expression/expression.hpp"
#include "common/query/relational/names.hpp"

namespace perfhost::expression {
namespace {

/// A part of the expression whose instructions are in the program.
struct Term {
  std::string_view written;
  std::optional<Type> type;
  std::optional<std::string> literal_text;
  std::size_t end = 0;  ///< of an argument: how many instructions there are once it is worked out
};

std::string_view spanning(std::string_view first, std::string_view last) {
  return {first.data(), last.data() + last.size()};
}

std::string text_of_literal(std::string_view quoted) {
  std::string text;
  for (std::size_t at = 1; at + 1 < quoted.size(); at += quoted[at] == '\'' ? 2 : 1) {
    text += quoted[at];
  }
  return text;
}

/// What an argument of this type should have been, or nothing if it fits.
std::string_view unmet(Kind kind, Type type) {
  switch (kind) {
    case Kind::boolean: return type == Type::boolean ? "" : "a condition";
    case Kind::integer: return type == Type::integer ? "" : "an int";
    case Kind::real:
    case Kind::number: return is_number(type) ? "" : "a number";
    case Kind::text: return type == Type::text ? "" : "text";
    default: return "";
  }
}

/// Checks the arguments of one operator or function.
class Checker {
 public:
  Checker(const Source& source, const Function& function, std::string_view name)
      : source_(source), function_(function), name_(name) {}

  Apply check(std::span<const Term> arguments) {
    check_count(arguments.size());
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      check(arguments[i], function_.parameter(i, arguments.size()));
    }
    return {&function_, arguments.size(), result_type(), pattern_};
  }

 private:
  void check_count(std::size_t count) const {
    if (count >= function_.least && count <= function_.most) return;
    std::string expected = std::to_string(function_.least);
    if (function_.most == Function::many) {
      expected += " or more";
    } else if (function_.most > function_.least) {
      expected += fmt::format(" or {}", function_.most);
    }
    source_.fail(name_, fmt::format("'{}' takes {} argument{}, not {}", name_, expected,
                                    function_.most == 1 ? "" : "s", count));
  }

  void check(const Term& argument, Kind kind) {
    if (kind == Kind::pattern || kind == Kind::rewrite) {
      check_regex(argument, kind);
      return;
    }
    if (!argument.type) return;
    const Type type = *argument.type;
    if (const std::string_view needed = unmet(kind, type); !needed.empty()) {
      const bool joins_texts = name_ == "+" && type == Type::text;
      source_.fail(argument.written,
                   fmt::format("'{}' needs {} here, but this is {}{}", name_, needed, name_of(type),
                               joins_texts ? "; concat(a, b) joins texts" : ""));
    }
    if (kind != Kind::number && kind != Kind::alike) return;
    if (!common_ || *common_ == type) {
      common_ = type;
    } else if (is_number(*common_) && is_number(type)) {
      common_ = Type::real;
    } else {
      source_.fail(argument.written,
                   fmt::format("'{}' cannot mix {} with {}; convert with int(), float() or text()",
                               name_, name_of(*common_), name_of(type)));
    }
  }

  void check_regex(const Term& argument, Kind kind) {
    if (!argument.literal_text) {
      source_.fail(argument.written, fmt::format("'{}' needs text in quotes here", name_));
    }
    std::string fault;
    if (kind == Kind::pattern) {
      pattern_ = std::make_shared<const RE2>(*argument.literal_text, RE2::Quiet);
      fault = pattern_->error();
    } else {
      pattern_->CheckRewriteString(*argument.literal_text, &fault);
    }
    if (!fault.empty())
      source_.fail(argument.written, fmt::format("bad regular expression: {}", printable(fault)));
  }

  std::optional<Type> result_type() const {
    switch (function_.result) {
      case Kind::boolean: return Type::boolean;
      case Kind::integer: return Type::integer;
      case Kind::real: return Type::real;
      case Kind::text: return Type::text;
      default: return common_;
    }
  }

  const Source& source_;
  const Function& function_;
  std::string_view name_;  // as written
  std::optional<Type> common_;
  std::shared_ptr<const RE2> pattern_;
};

/// Recursive descent, from the loosest operator to the tightest.
class Compiler {
 public:
  Compiler(const Source& source, std::string_view part, const Schema& schema)
      : source_(source), schema_(schema), tokens_(source.tokens(part)) {}

  Program compile() && {
    program_.type = disjunction().type;
    if (peek().kind != Token::Kind::end) unexpected("an operator");
    return std::move(program_);
  }

 private:
  using Rule = Term (Compiler::*)();
  using Spellings = std::initializer_list<std::string_view>;

  Term disjunction() { return chain(&Compiler::conjunction, {"or"}); }
  Term conjunction() { return chain(&Compiler::negation, {"and"}); }
  Term negation() { return accept({"not"}) ? prefix("not", &Compiler::negation) : comparison(); }
  Term sum() { return chain(&Compiler::product, {"+", "-"}); }
  Term product() { return chain(&Compiler::signed_term, {"*", "/", "%"}); }
  Term signed_term() {
    return accept({"-"}) ? prefix("negate", &Compiler::signed_term) : primary();
  }

  Term comparison() {
    const Spellings comparisons{"==", "!=", "<", "<=", ">", ">="};
    Term left = sum();
    if (accept({"is"})) return null_test(left);
    if (accept({"in"})) return membership(left);
    if (accept({"not"})) {
      expect("in");
      return negated(membership(left));
    }
    if (!accept(comparisons)) return left;
    const std::string_view name = last();
    const Term right = sum();
    if (to_lower(right.written) == "null") {
      source_.fail(right.written, "nothing equals null; write 'is null' or 'is not null'");
    }
    if (accept(comparisons)) source_.fail(last(), "comparisons do not chain; join them with 'and'");
    return apply(operator_named(name), name, {left, right}, left.written);
  }

  Term null_test(const Term& tested) {
    const bool inverted = accept({"not"});
    expect("null");
    const Term test = apply(*function_named("is_null"), last(), {tested}, tested.written);
    return inverted ? negated(test) : test;
  }

  Term membership(const Term& tested) {
    const std::string_view name = last();
    expect("[");
    return apply(operator_named("in"), name, list({tested}, "]"), tested.written);
  }

  Term primary() {
    if (accept({"("})) {
      const std::string_view open = last();
      Term inner = nested(&Compiler::disjunction);
      expect(")");
      inner.written = spanning(open, last());
      return inner;
    }
    if (accept({"true"})) return constant(Value(true));
    if (accept({"false"})) return constant(Value(false));
    if (accept({"null"})) return constant(Value());
    const Token::Kind kind = peek().kind;
    if (kind == Token::Kind::symbol || kind == Token::Kind::end ||
        comes({"and", "or", "not", "in", "is"})) {
      unexpected("a value");
    }
    const std::string_view written = tokens_[next_++].text;
    if (kind == Token::Kind::number) return number(written);
    if (kind == Token::Kind::text) return constant(Value(text_of_literal(written)));
    return kind == Token::Kind::word && accept({"("}) ? call(written) : column(written);
  }

  Term number(std::string_view written) {
    if (const auto whole = to_int(written)) return constant(Value(*whole));
    if (const auto real = to_double(written)) return constant(Value(*real));
    source_.fail(written, fmt::format("{} is not a number; an odd column name needs backquotes",
                                      in_quotes(written)));
  }

  Term constant(const Value& value) {
    program_.instructions.emplace_back(Constant{repeat(value, 1)});
    if (value.is_null()) return {last()};
    if (value.type() != Type::text) return {last(), value.type()};
    return {last(), Type::text, std::string(value.text())};
  }

  Term column(std::string_view written) {
    const std::string name = relational::unquoted(written);
    const bool optional = accept({"?"});
    const auto found = find_column(schema_, name);
    if (!found && optional) return {spanning(written, constant(Value()).written)};
    if (!found) {
      const std::string_view before = next_ > 1 ? tokens_[next_ - 2].text : "";
      const bool may_be_text = before == "==" || before == "!=" || before == "[";
      const std::string message = fmt::format("{} is not a column{}", in_quotes(name),
                                              may_be_text ? "; text needs single quotes" : "");
      throw UnknownColumn(source_.option, source_.explain(written, message), name);
    }
    std::vector<std::size_t>& reads = program_.reads;
    const auto read = static_cast<std::size_t>(std::ranges::find(reads, *found) - reads.begin());
    if (read == reads.size()) reads.push_back(*found);
    program_.instructions.emplace_back(Load{read});
    return {spanning(written, last()), schema_[*found].type};
  }

  Term call(std::string_view name) {
    const Function* function = function_named(to_lower(name));
    if (function == nullptr) {
      source_.fail(name,
                   fmt::format("no function {}; there are: {}", in_quotes(name), function_names()));
    }
    return apply(*function, name, list({}, ")"), name);
  }

  /// Appends the expressions up to `close`.
  std::vector<Term> list(std::vector<Term> terms, std::string_view close) {
    if (accept({close})) return terms;
    do {
      terms.push_back(nested(&Compiler::disjunction));
      terms.back().end = program_.instructions.size();
    } while (accept({","}));
    expect(close);
    return terms;
  }

  Term chain(Rule operand, Spellings spellings) {
    Term left = (this->*operand)();
    while (accept(spellings)) {
      const std::string_view name = last();
      const Term right = (this->*operand)();
      left = apply(operator_named(to_lower(name)), name, {left, right}, left.written);
    }
    return left;
  }

  Term prefix(std::string_view spelling, Rule operand) {
    const std::string_view name = last();
    return apply(operator_named(spelling), name, {nested(operand)}, name);
  }

  Term negated(const Term& test) {
    return apply(operator_named("not"), last(), {test}, test.written);
  }

  Term nested(Rule rule) {
    if (++depth_ > deepest_nesting) {
      source_.fail(last(), fmt::format("nested more than {} levels deep; derive a part of it first",
                                       deepest_nesting));
    }
    Term term = (this->*rule)();
    --depth_;
    return term;
  }

  /// The result is written from `start` to the last token.
  Term apply(const Function& function, std::string_view name, const std::vector<Term>& arguments,
             std::string_view start) {
    const Apply checked = Checker(source_, function, name).check(arguments);
    if (function.name == "if" && arguments.size() == 3)
      program_.branches[arguments[0].end - 1] = arguments[1].end - 1;
    program_.instructions.emplace_back(checked);
    return {spanning(start, last()), checked.type};
  }

  const Token& peek() const { return tokens_[next_]; }
  std::string_view last() const { return tokens_[next_ - 1].text; }

  bool comes(Spellings spellings) const {
    return std::ranges::count(spellings, to_lower(peek().text)) > 0;
  }
  bool accept(Spellings spellings) {
    if (!comes(spellings)) return false;
    ++next_;
    return true;
  }
  void expect(std::string_view spelling) {
    if (!accept({spelling})) unexpected(in_quotes(spelling));
  }
  [[noreturn]] void unexpected(const std::string& expected) const {
    const bool ended = peek().kind == Token::Kind::end;
    source_.fail(peek().text, fmt::format("expected {}{}", expected,
                                          ended ? " at the end"
                                                : fmt::format(", not {}", in_quotes(peek().text))));
  }

  const Source& source_;
  const Schema& schema_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  std::size_t depth_ = 0;
  Program program_;
};

}  // namespace

Program compile(const Source& source, std::string_view part, const Schema& schema) {
  return Compiler(source, part, schema).compile();
}

}  // namespace perfhost::expression
