// The manual is true: its commands run and print what it shows, its links lead somewhere, and its
// reference is current. With UPDATE_MANUAL=1, as in `./dev docs`, the pages get today's output.
#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "support/changes.hpp"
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

/// A script that writes to `file` each line of a `shell-session` block that starts with `$ `, and
/// below it that command's standard output. An exit status of 3 is an answer, and no failure.
std::string replaying(std::string_view block, const std::string& file) {
  std::string script;
  for (std::string_view line : split(block, '\n')) {
    if (!consume(line, "$ ")) continue;
    script +=
        fmt::format("cat >>{0} <<'END'\n$ {1}\nEND\n{{ {1}\n}} >>{0} || [ $? = 3 ]\n", file, line);
  }
  return script;
}

void update(const std::string& page, const std::string& old_block, const std::string& new_block) {
  const auto fenced = [](const std::string& block) { return "```shell-session\n" + block + "```"; };
  const std::string text = read_file(source_path(page));
  std::ofstream(source_path(page)) << replaced(text, fenced(old_block), fenced(new_block));
}

class ManualPage : public testing::TestWithParam<std::string> {};

// A page's blocks run as docs/developing.md says, in one shell and in a folder that looks like the
// repository's root.
TEST_P(ManualPage, HasCommandsThatRunAndLinksThatResolve) {
  const Page page(GetParam());
  const Folder folder;
  fs::create_directory_symlink(source_path("pipelines"), folder.path("pipelines"));
  fs::create_directory_symlink(build_path(""), folder.path("build"));
  std::string script =
      "unset PERFHOST_PLUGIN_PATH; export CMAKE_BUILD_TYPE=None; set -exo pipefail\n";
  std::vector<std::pair<std::string, std::string>> shown;  // a file, and what it should hold
  for (const auto& [language, text] : page.blocks) {
    if (language == "sh") script += text;
    if (const std::string_view file = cut(language, ' ').after; !file.empty())
      folder.write(file, text);
    if (language != "shell-session") continue;
    shown.emplace_back(fmt::format(".shown{}", shown.size()), text);
    script += replaying(text, folder.path(shown.back().first));
  }
  const Result result = folder.shell(script);
  ASSERT_EQ(result.status, 0) << result.err;
  for (const auto& [file, text] : shown) {
    if (std::getenv("UPDATE_MANUAL") != nullptr) {  // NOLINT(concurrency-mt-unsafe)
      update(GetParam(), text, folder.read(file));
    } else {
      EXPECT_EQ(folder.read(file), text) << "run ./dev docs, and read what it changes";
    }
  }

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

TEST(Installing, NamesThePackagesThatDevInstalls) {
  const std::string script = read_file(source_path("dev"));
  const std::size_t start = script.find("need g++");
  const std::string needed = script.substr(start, script.find("cmake -S") - start);
  const std::string page = read_file(source_path("docs/install.md"));
  for (const std::string_view package : words(needed)) {
    if (package != "ccache") {
      EXPECT_THAT(page, HasSubstr(std::string(package)));
    }
  }
}

TEST(Reference, IsWhatTheDeclarationsGenerate) {
  const Folder folder;
  const Result result = folder.shell("PERFHOST_PLUGIN_PATH= perfhost list --markdown | diff '" +
                                     source_path("docs/reference.md") + "' -");
  EXPECT_EQ(result.status, 0) << "run ./dev docs\n" << result.out << result.err;
}

}  // namespace perfhost::test::manual_test
