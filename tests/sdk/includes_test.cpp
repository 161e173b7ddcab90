// Includes run one way: host -> sdk, and plugins -> plugins/common -> sdk.
#include <algorithm>
#include <filesystem>
#include <perfhost/text.hpp>

#include "support/run.hpp"

namespace perfhost::test::includes_test {
namespace fs = std::filesystem;

/// Paths start at the repository's root.
struct Include {
  std::string file;
  std::string spelled;
  std::string target;  ///< empty if it is not the project's own
};

Words sources_in(const std::string& folder) {
  Words files;
  for (const auto& entry : fs::recursive_directory_iterator(source_path(folder))) {
    const fs::path file = folder / entry.path().lexically_relative(source_path(folder));
    const std::string type = file.extension();
    if (type == ".cpp" || type == ".hpp" || type == ".c" || type == ".h") files.push_back(file);
  }
  EXPECT_FALSE(files.empty()) << folder;
  return files;
}

std::string resolve(const fs::path& file, std::string_view spelled) {
  for (const fs::path& root :
       std::vector<fs::path>{file.parent_path(), "sdk/include", "plugins", "host", "tests"}) {
    std::string target = (root / spelled).lexically_normal();
    if (fs::is_regular_file(source_path(target))) return target;
  }
  return {};
}

std::vector<Include> includes_in(const std::string& folder) {
  std::vector<Include> includes;
  for (const std::string& file : sources_in(folder)) {
    const std::string text = read_file(source_path(file));
    for (std::string_view line : split(text, '\n')) {
      if (!consume(line, "#include <") && !consume(line, "#include \"")) continue;
      const std::string_view spelled = line.substr(0, line.find_first_of(">\""));
      includes.push_back({file, std::string(spelled), resolve(file, spelled)});
    }
  }
  return includes;
}

TEST(Includes, TheSdkUsesOnlyTheStandardLibraryAndTheCompiler) {
  for (const auto& [file, spelled, target] : includes_in("sdk")) {
    const bool is_standard = spelled.find_first_of("./") == std::string::npos ||
                             spelled == "stddef.h" || spelled == "stdint.h";
    EXPECT_TRUE(target.starts_with("sdk/include/") || is_standard || spelled.ends_with("intrin.h"))
        << file << " includes " << spelled;
  }
}

TEST(Includes, TheHostKnowsNoPlugin) {
  for (const auto& [file, spelled, target] : includes_in("host")) {
    EXPECT_TRUE(target.empty() || target.starts_with("host/") || target.starts_with("sdk/include/"))
        << file << " includes " << target;
  }
}

TEST(Includes, APluginUsesOnlyItsOwnFilesTheCommonOnesAndTheSdk) {
  for (const auto& [file, spelled, target] : includes_in("plugins")) {
    const auto parts = split(file, '/');
    const std::string own = fs::path(parts.at(0)) / parts.at(1) / parts.at(2) / "";
    EXPECT_TRUE(target.empty() || target.starts_with(own) ||
                target.starts_with("plugins/common/") || target.starts_with("sdk/include/"))
        << file << " includes " << target;
  }
}

const Words common_layers{"base",      "model", "timeline", "formats",
                          "libraries", "query", "present",  "devices"};

/// The place in that list of the layer that holds a file; past the end for any other folder.
std::ptrdiff_t layer_of(std::string_view file) {
  return std::ranges::find(common_layers, split(file, '/').at(2)) - common_layers.begin();
}

TEST(Includes, EachCommonLayerUsesOnlyThoseBeforeIt) {
  for (const auto& [file, spelled, target] : includes_in("plugins/common")) {
    EXPECT_LT(layer_of(file), std::ssize(common_layers)) << file << " is in no layer";
    if (!target.starts_with("plugins/")) continue;
    EXPECT_LE(layer_of(target), layer_of(file)) << file << " includes " << target;
  }
}

TEST(Includes, PluginsUseOnlyThePublicSdk) {
  for (const char* folder : {"plugins", "sdk/templates"}) {
    for (const std::string& file : sources_in(folder)) {
      const std::string text = read_file(source_path(file));
      EXPECT_FALSE(contains(text, "perfhost/detail") || contains(text, "detail::")) << file;
    }
  }
}

TEST(Layout, HasNoOtherTopLevelFolder) {
  const Result tracked =
      Folder().shell("git -C '" + source_path("") + "' ls-tree -d --name-only HEAD");
  if (tracked.out.empty()) GTEST_SKIP() << "this is no git checkout";
  auto folders = words(tracked.out);
  std::erase_if(folders, [](std::string_view name) { return name.starts_with('.'); });
  EXPECT_THAT(folders, ElementsAre("docs", "host", "pipelines", "plugins", "sdk", "tests"));
}

}  // namespace perfhost::test::includes_test
