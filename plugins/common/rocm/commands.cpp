#include "common/rocm/commands.hpp"

#include <algorithm>
#include <perfhost/error.hpp>
#include <perfhost/number.hpp>
#include <perfhost/prefix.hpp>
#include <perfhost/text.hpp>
#include <span>
#include <utility>

namespace perfhost::rocm {
namespace {

bool is_flag(std::string_view word) {
  return word.size() >= 2 && word[0] == '-' && !is_digit(word[1]) && word[1] != '.';
}

std::vector<std::string_view> command_words(std::string_view text) {
  return words(text.substr(0, std::min(text.find_first_of("<>|;&`"), text.find(" #"))));
}

bool ends_with_count(std::string_view text) {
  const auto [before, last] = cut_last(trim(text), ' ');
  return before.ends_with(' ') && to_int(last).has_value();
}

/// A count that follows other text, such as a progress bar. `uniq` pads it to seven columns.
std::int64_t count_before(std::string_view line, std::string_view marker) {
  constexpr std::size_t width = 7;
  const std::size_t space = line.rfind(' ', line.find(marker));
  if (space == std::string_view::npos || space < width) return 1;
  const std::string_view padded = line.substr(space - width, width);
  const bool is_count = padded.starts_with("  ") && is_digit(padded.back()) && to_int(trim(padded));
  return is_count ? to_size("the count", trim(padded)) : 1;
}

}  // namespace

std::int64_t consume_count(std::string_view& line, std::string_view marker) {
  std::string_view rest = trim(line);
  const std::string_view digits = consume_while(rest, is_digit);
  const bool is_line_number = line.starts_with(' ') && rest.starts_with('\t');  // of `cat -n`
  if (digits.empty() || is_line_number || consume_while(rest, is_space).empty())
    return count_before(line, marker);
  strip_prefixes(rest);
  if (!contains(line.starts_with(' ') ? rest : cut(rest, ' ').before, marker))
    return count_before(line, marker);
  line = rest;
  return to_size("the count", digits);
}

std::vector<std::string_view> pieces_after(std::string_view line, std::string_view marker) {
  std::vector<std::string_view> pieces;
  for (std::size_t at = line.find(marker); at != std::string_view::npos;) {
    line.remove_prefix(at + marker.size());
    at = line.find(marker);
    pieces.push_back(line.substr(0, at));
  }
  return pieces;
}

std::vector<std::vector<std::string_view>> commands_of(std::string_view line,
                                                       std::string_view program) {
  std::vector<std::vector<std::string_view>> commands;
  const std::vector<std::string_view> pieces = pieces_after(line, program);
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    std::string_view piece = pieces[i];
    for (const char* ending : {".exe", "\"", "'", ":"}) consume(piece, ending);
    if (consume_while(piece, is_space).empty()) continue;
    if (i + 1 < pieces.size()) {
      piece = piece.substr(0, piece.rfind("./"));  // the next one's path
      if (ends_with_count(piece)) throw Malformed("two counted commands on one line");
    }
    commands.push_back(command_words(piece));
  }
  return commands;
}

Arguments parse_flags(const std::vector<std::string_view>& command, FlagName name_of) {
  Arguments arguments;
  for (std::size_t i = 0; i < command.size(); ++i) {
    if (!is_flag(command[i])) continue;
    auto [flag, value] = cut(command[i], '=');
    consume_while(flag, [](char c) { return c == '-'; });
    if (value.empty()) {
      value = i + 1 < command.size() && !is_flag(command[i + 1]) ? command[++i] : "true";
    }
    arguments.add(name_of(flag), unquoted(value));
  }
  return arguments;
}

Arguments parse_mapping(std::string_view text, FlagName name_of) {
  const std::size_t end = text.find('}');
  if (end == std::string_view::npos) throw Malformed("profile line is cut");
  Arguments arguments;
  for (const std::string_view pair : split(text.substr(0, end), ',')) {
    const auto [name, value] = cut(pair, ':');
    arguments.add(name_of(unquoted(name)), unquoted(value));
  }
  return arguments;
}

bool Script::is_wrapped(std::string_view line) {
  const bool is_command = contains(line, program_);
  if (!std::exchange(follows_command_, is_command) || is_command) return false;
  const std::vector<std::string_view> all = words(line);
  const auto is_name = [](std::string_view word) {
    return is_flag(word) && is_letter(word.back());
  };
  if (std::ranges::none_of(std::span(all).first(std::min<std::size_t>(all.size(), 3)), is_name))
    return false;
  const bool may_be_another_program =
      contains(line, "/") || contains(line, ".py") ||
      (std::ranges::all_of(all.front(), is_letter) && std::ranges::count_if(all, is_name) < 4);
  return !may_be_another_program;
}

void Script::finish() const {
  if (is_open_) throw Malformed("command is cut", "it ends with a backslash");
}

std::optional<std::string_view> Script::join(std::string_view line) {
  const bool continues = line.ends_with('\\') && (is_open_ || contains(line, program_));
  if (!is_open_ && !continues) return line;
  if (!is_open_) text_.clear();
  text_ += line.substr(0, line.size() - (continues ? 1 : 0));
  is_open_ = continues;
  if (continues) return std::nullopt;
  return text_;
}

}  // namespace perfhost::rocm
