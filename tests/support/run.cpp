#include "support/run.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace perfhost::test {
namespace fs = std::filesystem;

Table Result::csv() const {
  if (status != 0) throw std::runtime_error("exit " + std::to_string(status) + ": " + err);
  return Table(out);
}

// The streams of a run are kept beside the folder that tests see, so that it stays as they left it.
Folder::Folder() : root_((fs::temp_directory_path() / "perfhost-test-XXXXXX").string()) {
  if (mkdtemp(root_.data()) == nullptr) throw std::runtime_error("cannot make " + root_);
  fs::create_directory(path());
}

Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

std::string Folder::path(std::string_view name) const {
  return root_ + "/work" + (name.empty() ? "" : "/") + std::string(name);
}

std::string Folder::write(std::string_view name, std::string_view content) const {
  fs::create_directories(fs::path(path(name)).parent_path());
  std::ofstream(path(name), std::ios::binary) << content;
  return path(name);
}

std::string Folder::read(std::string_view name) const { return read_file(path(name)); }

bool Folder::has(std::string_view name) const { return fs::exists(path(name)); }

Words Folder::files() const {
  Words names;
  for (const auto& entry : fs::recursive_directory_iterator(path())) {
    if (!entry.is_directory()) names.push_back(entry.path().lexically_relative(path()).string());
  }
  std::sort(names.begin(), names.end());
  return names;
}

Result Folder::perfhost(const Words& arguments, std::string_view input,
                        const Words& environment) const {
  Words command{"perfhost"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return execute(command, input, environment);
}

Result Folder::shell(const std::string& script) const {
  return execute({"bash", "-c", script}, {}, {});
}

Result Folder::execute(const Words& command, std::string_view input,
                       const Words& environment) const {
  std::ofstream(root_ + "/in", std::ios::binary) << input;
  const std::string launch = R"(cd "$0/work" && cat ../in 2>/dev/null | env "$@" >../out 2>../err)";
  Words words{"/bin/sh",
              "-c",
              launch,
              root_,
              "PATH=" + build_path("bin") + ':' + std::getenv("PATH"),
              "PERFHOST_PLUGIN_PATH=" + build_path("tests/plugins"),
              "XDG_CACHE_HOME=" + build_path("tests/cache"),
              "XDG_DATA_HOME=/nonexistent",
              "XDG_DATA_DIRS=/nonexistent",
              "PERFHOST_PATH="};
  words.insert(words.end(), environment.begin(), environment.end());
  words.insert(words.end(), command.begin(), command.end());
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);

  const pid_t child = fork();
  if (child == 0) {
    execv(pointers[0], pointers.data());
    _exit(127);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0) throw std::runtime_error("cannot start sh");
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          read_file(root_ + "/out"), read_file(root_ + "/err")};
}

std::string stage(std::string_view use, std::string_view keys) {
  return "[[stage]]\nuse = \"" + std::string(use) + "\"\n" + std::string(keys) + '\n';
}

Result run_on_file(const std::string& stages, const std::string& path, const Words& more) {
  const Folder folder;
  Words arguments{"run", folder.write("pipeline.toml", stages + '\n' + stage("csv_sink")), path};
  arguments.insert(arguments.end(), more.begin(), more.end());
  return folder.perfhost(arguments);
}

Result run_on_text(const std::string& stages, std::string_view content, const Words& more) {
  const Folder folder;
  return run_on_file(stages, folder.write("input.log", content), more);
}

std::string read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

Words files_in(const std::string& folder) {
  Words paths;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.is_regular_file()) paths.push_back(entry.path().string());
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

std::string source_path(std::string_view relative) {
  return SOURCE_DIR "/" + std::string(relative);
}
std::string build_path(std::string_view relative) { return BUILD_DIR "/" + std::string(relative); }
std::string sample(std::string_view name) { return source_path("pipelines/samples/").append(name); }
std::string recording(std::string_view name) {
  return source_path("tests/recordings/").append(name) + ".zst";
}
std::string shared(std::string_view relative) { return source_path("../shared/").append(relative); }
bool has_shared() { return fs::exists(shared("")); }

}  // namespace perfhost::test
