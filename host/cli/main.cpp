#include <fmt/core.h>
#include <malloc.h>
#include <perfhost/abi.h>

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

ExitCode dispatch(const Names& words) {
  using Command = ExitCode (*)(const Installation&, const Names&);
  static const std::map<std::string, Command> commands{{"run", run_command},
                                                       {"check", check_command},
                                                       {"list", list_command},
                                                       {"describe", describe_command},
                                                       {"new-plugin", new_plugin_command},
                                                       {"check-plugin", check_plugin_command}};

  if (words.empty())
    throw Failure("name a command, as in `perfhost run summary LOG`; see `perfhost --help`",
                  exit_usage);
  const std::string& name = words.front();
  if (is_among(name, {"--help", "-h", "help"})) return print_usage();
  if (name == "--version") {
    Page page;
    page.paragraph(
        fmt::format("perfhost {} (plugin ABI {})", PERFHOST_VERSION, PERFHOST_ABI_VERSION));
    page.print();
    return exit_done;
  }
  if (const auto command = commands.find(name); command != commands.end()) {
    return command->second(Installation::around("/proc/self/exe"),
                           {words.begin() + 1, words.end()});
  }
  const auto names = commands | ranges::views::keys | ranges::to<Names>();
  throw Failure(
      fmt::format("unknown command {}; {}", in_quotes(name), suggest(name, names, "commands")),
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
