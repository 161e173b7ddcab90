#include "pipeline/pipeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <perfhost/text.hpp>

#include "pipeline/includes.hpp"

namespace perfhost::host {

bool StageSpec::is_parser() const {
  if (included && *included) return std::ranges::any_of((*included)->stages, &StageSpec::is_parser);
  const auto use = keys.find("use");
  return use != keys.end() && names_parser(join(use->second.texts()));
}

const Parameter* Pipeline::parameter(std::string_view name) const {
  const auto found = std::ranges::find(parameters, name, &Parameter::name);
  return found != parameters.end() ? &*found : nullptr;
}

void Pipeline::add_parameter(Parameter parameter) {
  const auto fault = [&](const std::string& message) { problems.add(parameter.place, message); };
  if (for_each != ForEach::run && is_among(parameter.name, {"file", "dir", "stem"})) {
    fault(fmt::format("for_each sets ${{{}}}; give the parameter another name", parameter.name));
  }
  for (const Parameter& earlier : parameters) {
    if (parameter.position && earlier.position == parameter.position) {
      fault(fmt::format("'{}' has position {} too; number them apart", earlier.name,
                        *earlier.position));
    }
    for (const std::string& flag : earlier.flags) {
      if (std::erase(parameter.flags, flag) == 0) continue;
      fault(fmt::format("an earlier parameter has the flag {}; choose another", flag));
    }
  }
  parameters.push_back(std::move(parameter));
}

bool Pipeline::is_part() const {
  std::error_code no_working_directory;
  return std::filesystem::absolute(file, no_working_directory)
             .lexically_normal()
             .parent_path()
             .filename() == "parts";
}

bool Pipeline::offers_csv() const {
  const Parameter* format = parameter("format");
  if (format == nullptr || !format->choices.empty())
    return format != nullptr && is_among("csv", format->choices);
  return std::ranges::any_of(stages, [](const StageSpec& stage) {
    const auto use = stage.keys.find("use");
    return use != stage.keys.end() && use->second.texts() == Names{"${format}_sink"};
  });
}

bool names_parser(std::string_view use) { return use == "auto" || use.ends_with("parser"); }

const Names& host_flags() {
  static const Names flags{"--set",   "--threads", "--plugin-path", "--strict",
                           "--quiet", "--stats",   "--help"};
  return flags;
}

Pipeline load_pipeline(const std::string& name, const Installation& installation) {
  namespace fs = std::filesystem;
  std::error_code missing;
  const FilesByName known = installation.pipelines();
  // A known name wins over a file that is called just that, such as an output named "report".
  const auto found = known.find(name);
  if (found == known.end() && (!fs::exists(name, missing) || fs::is_directory(name, missing))) {
    throw Failure(fmt::format("{} is neither a file nor a shipped pipeline; {}", in_quotes(name),
                              suggest(name, installation.pipeline_names(), "shipped pipelines")),
                  exit_usage);
  }
  Pipeline pipeline = read_pipeline(found != known.end() ? found->second.front() : name);
  resolve_includes(pipeline, installation);
  return pipeline;
}

}  // namespace perfhost::host
