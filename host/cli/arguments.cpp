// The only file that includes CLI11, which is slow to compile.
#include "cli/arguments.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "support/limits.hpp"

namespace perfhost::host {
namespace {

/// CLI11, with every value left as text and unknown flags answered with the nearest.
class ArgumentParser {
 public:
  ArgumentParser() {
    app_.set_help_flag();
    app_.allow_extras();
  }

  void add_switch(const Names& flags, Names& into) {
    bind(app_.add_flag(join(flags, ",")), flags, into);
  }

  void add_option(const Names& flags, Names& into, bool greedy = false) {
    CLI::Option* option = app_.add_option(join(flags, ","));
    greedy ? option->expected(1, -1)->allow_extra_args() : option->expected(1);
    bind(option, flags, into);
  }

  /// Gives the words that are no flags.
  Names parse(const Names& words) {
    const auto end_of_flags = std::find(words.begin(), words.end(), "--");
    Names reversed(std::make_reverse_iterator(end_of_flags), words.rend());
    try {
      app_.parse(reversed);
    } catch (const CLI::ParseError& error) {
      const bool lacks_value = dynamic_cast<const CLI::ArgumentMismatch*>(&error) != nullptr;
      throw Failure(lacks_value ? fmt::format("{} needs a value", cut(error.what(), ':').before)
                                : error.what(),
                    exit_usage);
    }
    for (const auto& [option, into] : bound_) *into = option->results();
    Problems problems;
    Names operands = app_.remaining();
    for (const std::string& word : operands) {
      if (word.size() < 2 || word[0] != '-' || to_double(word)) continue;
      const std::string_view flag = cut(word, '=').before;
      problems.add(
          {}, fmt::format("unknown flag {}; {}", in_quotes(flag), suggest(flag, flags_, "flags")));
    }
    problems.throw_if_any();
    if (end_of_flags != words.end()) operands.insert(operands.end(), end_of_flags + 1, words.end());
    return operands;
  }

  bool has(const std::string& flag) const { return is_among(flag, flags_); }

 private:
  void bind(CLI::Option* option, const Names& flags, Names& into) {
    bound_.emplace_back(option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll), &into);
    flags_.insert(flags_.end(), flags.begin(), flags.end());
  }

  CLI::App app_;
  std::vector<std::pair<const CLI::Option*, Names*>> bound_;
  Names flags_;
};

bool is_on(const Names& words) {
  return !words.empty() && parse_word(words.back(), ScalarType::boolean) != Scalar(false);
}

Names folders_in(const Names& words) {
  Names folders;
  for (const std::string& word : words) {
    for (const std::string_view folder : split(word, ':')) folders.emplace_back(folder);
  }
  return folders;
}

std::size_t thread_count(const std::string& word) {
  const auto count = static_cast<std::size_t>(to_int(word).value_or(0));
  if (count >= 1 && count <= limits::threads) return count;
  throw Failure(
      fmt::format("--threads is {}, but must be from 1 to {}", in_quotes(word), limits::threads),
      exit_usage);
}

/// In `--by op run.log`, the greedy list would swallow the only input.
void reclaim_inputs(const Pipeline& pipeline, Arguments& arguments) {
  if (!arguments.words.empty() || pipeline.inputs) return;
  const auto is_input = [](const std::string& word) {
    return word == "-" || word.find_first_of("/*") != std::string::npos ||
           access(word.c_str(), F_OK) == 0;
  };
  for (auto& [name, words] : arguments.parameters) {
    while (pipeline.parameter(name)->greedy && words.size() > 1 && is_input(words.back())) {
      arguments.words.insert(arguments.words.begin(), words.back());
      words.pop_back();
    }
  }
}

}  // namespace

std::string take_pipeline_name(Names& words) {
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (!word->starts_with('-')) {
      std::string name = *word;
      words.erase(word);
      return name;
    }
    if (is_among(*word, {"--set", "--threads", "--plugin-path"}) && ++word == words.end()) break;
  }
  return {};
}

RunLine parse_run_line(const Pipeline& pipeline, const Names& words) {
  RunLine line;
  ArgumentParser parser;
  for (const Parameter& parameter : pipeline.parameters) {
    if (parameter.flags.empty()) continue;
    Names& into = line.arguments.parameters[parameter.name];
    parameter.is_switch()
        ? parser.add_switch(parameter.flags, into)
        : parser.add_option(parameter.flags, into, parameter.is_list && parameter.greedy);
  }
  std::map<std::string, Names> own;
  for (const char* flag : {"--set", "--threads", "--plugin-path"})
    parser.add_option({flag}, own[flag]);
  // The last three give way to a parameter that wants them.
  for (const char* flag :
       {"--strict", "--quiet", "--stats", "--help", "--keep-going", "--verbose", "-h"}) {
    if (!parser.has(flag)) parser.add_switch({flag}, own[flag]);
  }
  line.arguments.words = parser.parse(words);
  std::erase_if(line.arguments.parameters, [](const auto& entry) { return entry.second.empty(); });

  reclaim_inputs(pipeline, line.arguments);
  line.arguments.sets = own["--set"];
  line.options = {folders_in(own["--plugin-path"]),
                  {is_on(own["--strict"]), is_on(own["--keep-going"])},
                  default_tuning()};
  if (!own["--threads"].empty())
    line.options.tuning.threads = thread_count(own["--threads"].back());
  line.options.tuning.chunking.may_map = true;
  if (is_on(own["--verbose"])) line.verbosity = Verbosity::verbose;
  if (is_on(own["--quiet"])) line.verbosity = Verbosity::quiet;
  line.wants_stats = is_on(own["--stats"]);
  line.wants_help = is_on(own["--help"]) || is_on(own["-h"]);
  return line;
}

ToolLine parse_tool_line(const Names& words, const Names& flags) {
  ArgumentParser parser;
  std::map<std::string, Names> given;
  parser.add_switch({"--help", "-h"}, given["--help"]);
  for (const std::string& flag : flags) {
    flag == "--markdown" ? parser.add_switch({flag}, given[flag])
                         : parser.add_option({flag}, given[flag]);
  }
  Names operands = parser.parse(words);
  return {std::move(operands),   folders_in(given["--plugin-path"]),
          given["--sample"],     given["--set"],
          given["--timeout"],    is_on(given["--markdown"]),
          is_on(given["--help"])};
}

}  // namespace perfhost::host
