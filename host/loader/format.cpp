#include "loader/format.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <filesystem>
#include <perfhost/lines.hpp>

#include "pipeline/drafts.hpp"
#include "pipeline/options.hpp"

namespace perfhost::host {

int Format::score(std::string_view head) const {
  const auto matches = [&](std::string_view line) {
    return RE2::PartialMatch({line.data(), line.size()}, *pattern);
  };
  int lines = 0;
  int matching = 0;
  // The pattern may take in what looks like a prefix, so lines are tried in both forms.
  any_line(head, [&](std::string_view line) {
    ++lines;
    matching += matches(line) ? 1 : 0;
    return false;
  });
  if (matching == 0) matching = static_cast<int>(std::ranges::count_if(split(head, '\n'), matches));
  return matching > 0 ? 60 + static_cast<int>(15.0 * matching / std::max(lines, matching)) : 0;
}

Plugin load_format(const std::string& file, const Plugin& regex_parser) {
  Format format{read_settings(file)};
  if (const auto description = take_key(format.options, "description"))
    format.description = join(description->texts());
  const WiredStage stage{.id = regex_parser.name,
                         .use = regex_parser.name,
                         .place = {file, 1},
                         .options = format.options};
  Problems problems;
  check_option_names(stage, regex_parser.option_names(), problems);
  const OptionValues values(stage, regex_parser, problems);
  if (!format.options.contains("format"))
    problems.add(stage.place, "a format file starts with `format = 1`");
  problems.throw_if_any();

  const Setting& pattern = format.options.at("pattern");
  format.pattern = std::make_shared<const RE2>(join(pattern.texts()), RE2::Quiet);
  if (!format.pattern->ok()) {
    problems.add(pattern.place, fmt::format("the pattern is no regular expression: {}",
                                            printable(format.pattern->error())));
  } else if (format.pattern->NamedCapturingGroups().empty()) {
    problems.add(pattern.place, R"(the pattern has no named group, such as (?P<time_ms>[\d.]+))");
  } else if (RE2::PartialMatch("", *format.pattern)) {
    problems.add(pattern.place, "the pattern matches an empty line, so it would claim any log");
  }
  problems.throw_if_any();
  Plugin plugin = regex_parser;
  plugin.name = std::filesystem::path(file).stem();
  plugin.file = file;
  plugin.format = std::make_shared<const Format>(std::move(format));
  return plugin;
}

}  // namespace perfhost::host
