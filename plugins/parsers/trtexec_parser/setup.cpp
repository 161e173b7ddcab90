#include "setup.hpp"

#include <fmt/core.h>

#include <set>

#include "common/base/files.hpp"
#include "common/libraries/gpu/forms.hpp"

namespace perfhost::trtexec {
namespace {

using Kind = Setup::File::Kind;

/// `model` for `model.profile.json`, `model_profile.json` and `model.log`.
std::string_view stem_of(std::string_view path) {
  path = cut_last(unpacked_name(path), '.').before;
  for (const std::string_view word : {".profile", "_profile", "-profile"})
    consume_suffix(path, word);
  return path;
}

std::set<std::string> likely_layer_files(std::string_view path, const Banner& banner) {
  std::set<std::string> names;
  if (!banner.layer_file.empty()) names.emplace(file_name(banner.layer_file));
  const std::string stem(file_name(stem_of(path)));
  for (const char* word : {"graph", "layers", "layer", "layer_info", "layerinfo"}) {
    for (const std::string& start : {stem + '.', stem + '_', stem + '-', std::string()})
      names.insert(start + word + ".json");
  }
  return names;
}

}  // namespace

Setup::Setup(const Options& options, const Binder& binder) : files(binder.input_count()) {
  constexpr std::size_t head_bytes = std::size_t{4} << 20U;
  if (options.companion) {
    auto layers = read_layers(content_of(binder.file_named_by("companion")));
    if (!layers)
      throw OptionError(
          "companion",
          in_quotes(options.companion->value) +
              " is no layer file of TensorRT; trtexec writes one with --exportLayerInfo");
    companion = {options.companion->value, std::move(*layers)};
  }
  // trtexec runs for a fixed time, so two runs hardly ever have the same count of iterations.
  std::map<std::string, Banner> banners;  // by run
  std::vector<std::string> runs(files.size());
  const std::vector<std::string> better = gpu::better_forms(
      binder, [&](std::size_t input, std::string_view path) -> std::optional<gpu::Form> {
        File& file = files[input];
        const std::string_view head = binder.peek(input, head_bytes);
        file.kind = is_layer_file(head)     ? Kind::layers
                    : is_profile_json(head) ? Kind::json
                                            : Kind::log;
        std::int64_t iterations = file.kind == Kind::json ? read_profile_json(head).iterations : 0;
        for (const std::string_view line : split(file.kind == Kind::log ? head : "", '\n')) {
          file.banner.read(line);
          iterations = iterations_in_title(line).value_or(iterations);
        }
        if (iterations == 0) return std::nullopt;
        runs[input] = fmt::format(
            "{}\n{}", iterations % 10 == 0 || iterations < 100 ? stem_of(path) : folder_of(path),
            iterations);
        if (file.kind == Kind::log) banners[runs[input]] = file.banner;
        return gpu::Form{runs[input], file.kind == Kind::json ? 1 : 0};
      });
  for (std::size_t input = 0; input < files.size(); ++input) {
    File& file = files[input];
    file.better = better[input];
    if (file.kind == Kind::json) file.banner = banners[runs[input]];
    if (companion || file.kind == Kind::layers) continue;
    for (const std::string& name : likely_layer_files(binder.input_name(input), file.banner)) {
      const auto path = binder.file_beside(input, name);
      if (auto layers = path ? read_layers(content_of(*path)) : std::nullopt)
        file.candidates.push_back({name, std::move(*layers)});
    }
  }
}

}  // namespace perfhost::trtexec
