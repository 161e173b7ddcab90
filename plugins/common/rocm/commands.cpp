#include "common/rocm/commands.hpp"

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

}  // namespace

std::int64_t consume_count(std::string_view& line, std::string_view marker) {
  std::string_view rest = trim(line);
  const std::string_view digits = consume_while(rest, is_digit);
  if (digits.empty() || consume_while(rest, is_space).empty()) return 1;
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
