#include "common/libraries/rocm/commands.hpp"

#include <algorithm>
#include <perfhost/error.hpp>
#include <perfhost/number.hpp>
#include <perfhost/prefix.hpp>
#include <perfhost/text.hpp>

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

/// Whether the words are the end of a benchmark's command: perhaps a word that was cut and a value,
/// then flags with sizes or types. Other programs' commands rarely have two of those.
bool is_end_of_command(const std::vector<std::string_view>& all) {
  constexpr std::ptrdiff_t max_words_before = 2;
  const auto names_a_program = [](std::string_view word) {
    return contains(word, "/") || word.ends_with(".py") || word.ends_with("-bench") ||
           word.ends_with("Driver");
  };
  if (std::ranges::find_if(all, is_flag) - all.begin() > max_words_before ||
      std::ranges::any_of(all, names_a_program))
    return false;
  int settings = 0;
  for (std::size_t i = 0; i + 1 < all.size(); ++i) {
    if (is_flag(all[i]) && (is_digit(all[i + 1].front()) || all[i + 1].ends_with("_r"))) ++settings;
  }
  return settings >= 2 || (settings == 1 && (is_flag(all.front()) || to_int(all.front())));
}

}  // namespace

std::int64_t consume_count(std::string_view& line, std::string_view marker) {
  std::string_view rest = trim(line);
  const std::string_view digits = consume_while(rest, is_digit);
  // `cat -n` pads to six columns, and `uniq -c` to seven.
  const bool is_line_number =
      line.starts_with(' ') && line.find('\t') == 6 && rest.starts_with('\t');
  if (digits.empty() || is_line_number || consume_while(rest, is_space).empty()) return 1;
  strip_prefixes(rest);
  if (!contains(line.starts_with(' ') ? rest : cut(rest, ' ').before, marker)) return 1;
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

bool Script::is_wrapped(std::string_view line, std::int64_t number) const {
  return last_command_ == number - 1 && is_end_of_command(words(line));
}

bool Script::has_late_count(std::string_view line) const {
  constexpr std::size_t width = 7;
  const std::size_t end = line.rfind(' ', line.find(program_));
  if (end == std::string_view::npos || end <= width) return false;
  const std::string_view field = line.substr(end - width, width);
  return field.starts_with("  ") && is_digit(field.back()) && to_int(trim(field)) &&
         !trim(line.substr(0, end - width)).empty();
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
