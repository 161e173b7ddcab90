#include "kit/project.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <perfhost/text.hpp>

#include "input/stream.hpp"
#include "output/outputs.hpp"
#include "support/failure.hpp"
#include "support/limits.hpp"

namespace perfhost::host {
namespace {

using Replacements = std::vector<std::pair<std::string, std::string>>;

/// In one pass, so that no replacement is replaced again; the first that matches wins.
std::string replaced(std::string_view text, const Replacements& replacements) {
  std::string result;
  while (!text.empty()) {
    const auto match = std::find_if(replacements.begin(), replacements.end(),
                                    [&](const auto& pair) { return text.starts_with(pair.first); });
    result += match != replacements.end() ? match->second : text.substr(0, 1);
    text.remove_prefix(match != replacements.end() ? match->first.size() : 1);
  }
  return result;
}

/// The templates are working plugins, so their own names stand where the new one goes.
Replacements replacements_for(const Installation& installation, const std::string& kind,
                              const std::string& name) {
  Replacements replacements{{"@NAME@", name},
                            {"@KIND@", kind},
                            {"@PREFIX@", installation.prefix},
                            {"acme_parser", name},
                            {"\"energy\"", '"' + name + '"'},
                            {"folded_sink", name}};
  // Each new parser gets a marker of its own, so that two of them do not claim one log.
  const std::string format = name.ends_with("_parser") ? name.substr(0, name.size() - 7) : name;
  std::string upper = format;
  std::ranges::transform(upper, upper.begin(), [](char c) {
    return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  });
  replacements.insert(replacements.end(), {{"acme", format}, {"ACME", upper}});
  return replacements;
}

void check_name(const std::string& name) {
  const auto is_allowed = [](char c) {
    return is_letter(c) || is_digit(c) || c == '_' || c == '-';
  };
  if (name.empty() || !is_letter(name.front()) ||
      !std::all_of(name.begin(), name.end(), is_allowed)) {
    throw Failure(
        fmt::format("{} is no plugin name; use letters, digits, _ and -, as in acme_parser",
                    in_quotes(name)),
        exit_usage);
  }
  if (is_among(name, {"auto", "all", "clean", "help", "install", "test"})) {
    throw Failure(fmt::format("{} is a word of perfhost's or CMake's own; choose another name",
                              in_quotes(name)),
                  exit_usage);
  }
  if (std::filesystem::exists(name)) {
    throw Failure(
        fmt::format("{} exists already; remove it or choose another name", in_quotes(name)),
        exit_usage);
  }
}

}  // namespace

std::string create_project(const Installation& installation, const std::string& kind,
                           const std::string& name) {
  const Names kinds{"pack", "parser", "serial-parser", "document-parser", "transform", "sink"};
  if (!is_among(kind, kinds)) {
    throw Failure(
        fmt::format("unknown kind {}; {}", in_quotes(kind), suggest(kind, kinds, "kinds")),
        exit_usage);
  }
  check_name(name);

  std::map<std::string, std::string> templates;  // the kind's own replace the common ones
  for (const std::string& folder : kind == "pack" ? Names{kind} : Names{"common", kind}) {
    const std::string root = installation.data_directory() + "/templates/" + folder;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
      if (entry.is_regular_file()) templates[entry.path().lexically_relative(root)] = entry.path();
    }
  }
  const Replacements replacements = replacements_for(installation, kind, name);
  Outputs outputs;
  for (const auto& [file_name, path] : templates) {
    OutputFile& file =
        outputs.open(name + '/' + replaced(file_name, replacements), "new-plugin", true);
    file.write(replaced(read_text_file(path, limits::pipeline_bytes), replacements));
    file.close();
  }
  outputs.publish();
  if (kind == "pack") {
    return fmt::format(
        "Made a pack in {0}/; its README.md says what each file is for. Next:\n\n"
        "  PERFHOST_PATH={0} perfhost run advise {0}/sample.log",
        name);
  }
  return fmt::format(
      "Made a {1} in {0}/; its code is in plugin.cpp. Next:\n\n"
      "  cd {0}\n"
      "  cmake -S . -B build && cmake --build build\n"
      "  perfhost check-plugin build/{0}.so --sample sample.log\n"
      "  perfhost run pipeline.toml sample.log{2}",
      name, kind,
      kind.ends_with("parser") ? "\n  perfhost run summary sample.log --plugin-path build" : "");
}

}  // namespace perfhost::host
