// The manual is true: its commands run, its links lead somewhere, and its reference is current.
#include <algorithm>
#include <filesystem>

#include "support/markdown.hpp"

namespace perfhost::test::manual_test {
namespace fs = std::filesystem;

Words pages() {
  Words found;
  for (const char* folder : {"", "docs", "docs/formats"}) {
    for (const fs::path file : files_in(source_path(folder))) {
      if (file.extension() == ".md") found.push_back(folder / file.filename());
    }
  }
  return found;
}

/// As GitHub names the anchor of a heading.
std::string anchor_of(std::string_view heading) {
  std::string anchor = to_lower(trim(heading));
  std::ranges::replace(anchor, ' ', '-');
  std::erase_if(anchor,
                [](char c) { return !is_letter(c) && !is_digit(c) && c != '-' && c != '_'; });
  return anchor;
}

Words anchors_in(const Page& page) {
  Words anchors;
  for (std::string_view line : split(page.prose, '\n')) {
    if (!consume_while(line, [](char c) { return c == '#'; }).empty())
      anchors.push_back(anchor_of(line));
  }
  return anchors;
}

Words relative_links_in(const Page& page) {
  Words links;
  const std::string_view prose = page.prose;
  for (std::size_t at = 0; (at = prose.find("](", at)) != std::string_view::npos;) {
    at += 2;
    const std::string_view target = cut(prose.substr(at), ')').before;
    if (!contains(target, "://")) links.emplace_back(target);
  }
  return links;
}

class ManualPage : public testing::TestWithParam<std::string> {};

// A page's `sh` blocks are one session, in a folder that looks like the repository's root.
TEST_P(ManualPage, HasCommandsThatRunAndLinksThatResolve) {
  const Page page(GetParam());
  const Folder folder;
  fs::create_directory_symlink(source_path("pipelines"), folder.path("pipelines"));
  fs::create_directory_symlink(build_path(""), folder.path("build"));
  std::string script =
      "unset PERFHOST_PLUGIN_PATH; export CMAKE_BUILD_TYPE=None; set -exo pipefail\n";
  for (const std::string& block : page.blocks_in("sh")) script += block;
  const Result result = folder.shell(script);
  EXPECT_EQ(result.status, 0) << result.err;

  for (const std::string& link : relative_links_in(page)) {
    const auto [file, anchor] = cut(link, '#');
    const std::string target =
        file.empty() ? GetParam() : (fs::path(GetParam()).parent_path() / file).string();
    ASSERT_TRUE(fs::exists(source_path(target))) << link;
    if (anchor.empty()) continue;
    EXPECT_THAT(anchors_in(Page(target)), testing::Contains(anchor)) << link;
  }
}

INSTANTIATE_TEST_SUITE_P(Manual, ManualPage, testing::ValuesIn(pages()), [](const auto& page) {
  std::string name = fs::path(page.param).replace_extension();
  std::ranges::replace_if(name, [](char c) { return !is_letter(c) && !is_digit(c); }, '_');
  return name;
});

TEST(Reference, IsWhatTheDeclarationsGenerate) {
  const Folder folder;
  const Result result = folder.shell("PERFHOST_PLUGIN_PATH= perfhost list --markdown | diff '" +
                                     source_path("docs/reference.md") + "' -");
  EXPECT_EQ(result.status, 0) << "run ./dev docs\n" << result.out << result.err;
}

}  // namespace perfhost::test::manual_test
