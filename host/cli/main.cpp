#include <fmt/core.h>
#include <malloc.h>
#include <perfhost/abi.h>
#include <unistd.h>

#include <map>
#include <perfhost/text.hpp>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/map.hpp>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/page.hpp"
#include "cli/signals.hpp"
#include "support/signal_stack.hpp"

namespace perfhost::host {
namespace {

/// Every batch allocates and frees the same few buffers. By default glibc gives them back to the
/// system each time, and the next batch pays for fresh pages.
void keep_freed_memory() {
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  mallopt(M_TOP_PAD, 4 << 20);
}

bool looks_like_input(const std::string& word) {
  return word.find_first_of("./*") != std::string::npos || access(word.c_str(), F_OK) == 0;
}

ExitCode dispatch(const Names& words) {
  using Command = ExitCode (*)(const Installation&, const Names&);
  static const std::map<std::string, Command> commands{{"run", run_command},
                                                       {"check", check_command},
                                                       {"list", list_command},
                                                       {"describe", describe_command},
                                                       {"new-plugin", new_plugin_command},
                                                       {"check-plugin", check_plugin_command}};

  if (words.empty()) return print_usage();
  const std::string& name = words.front();
  if (is_among(name, {"--help", "-h", "help"})) return print_usage();
  if (name == "--version") {
    Page page;
    page.paragraph(
        fmt::format("perfhost {} (plugin ABI {})", PERFHOST_VERSION, PERFHOST_ABI_VERSION));
    page.print();
    return exit_done;
  }
  const Installation installation = Installation::around("/proc/self/exe");
  if (const auto command = commands.find(name); command != commands.end())
    return command->second(installation, {words.begin() + 1, words.end()});
  const Names pipelines = installation.pipeline_names();
  if (is_among(name, pipelines) || name.ends_with(".toml")) return run_command(installation, words);
  if (looks_like_input(name) || name.starts_with('-')) {
    Names with_pipeline{"overview"};
    with_pipeline.insert(with_pipeline.end(), words.begin(), words.end());
    return run_command(installation, with_pipeline);
  }
  auto names = commands | ranges::views::keys | ranges::to<Names>();
  const auto similar = nearest(name, pipelines);
  throw Failure(
      fmt::format("unknown command {}, and there is no such file; {}", in_quotes(name),
                  similar && !nearest(name, names) ? fmt::format("did you mean 'run {}'?", *similar)
                                                   : suggest(name, names, "commands")),
      exit_usage);
}

}  // namespace
}  // namespace perfhost::host

int main(int argc, char** argv) {
  using namespace perfhost::host;
  try {
    const SignalStack signal_stack;
    install_signal_handlers();
    keep_freed_memory();
    return dispatch({argv + 1, argv + argc});
  } catch (const Failure& failure) {
    print_errors(failure.what());
    return failure.code();
  } catch (const std::bad_alloc&) {
    print_errors("out of memory");
  } catch (const std::exception& error) {
    print_errors(error.what());
  }
  return exit_failed;
}
