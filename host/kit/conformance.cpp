#include "kit/conformance.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <fmt/format.h>
#include <sys/wait.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <perfhost/vocabulary.hpp>
#include <thread>

#include "engine/job.hpp"
#include "kit/exports.hpp"
#include "kit/probes.hpp"

namespace perfhost::host {
namespace {

constexpr std::size_t max_sample_bytes = std::size_t{256} << 20U;

/// The host's messages about a broken rule, unlike a plugin's own refusals, blame "the plugin".
bool breaks_rule(const Failure& failure) { return contains(failure.what(), ": the plugin "); }

void check_vocabulary(const Schema& columns) {
  for (const Field& field : columns) {
    const Term* term = find_term(field.name);
    if (term == nullptr || term->type == field.type) continue;
    throw Failure(fmt::format("its column {} is {}, but the vocabulary's is {}", field.name,
                              name_of(field.type), name_of(term->type)));
  }
}

std::string first_difference(std::string_view expected, std::string_view found) {
  const auto ours = split(expected, '\n');
  const auto theirs = split(found, '\n');
  const auto [a, b] = std::mismatch(ours.begin(), ours.end(), theirs.begin(), theirs.end());
  return fmt::format("line {} is {} in place of {}", a - ours.begin() + 1,
                     b != theirs.end() ? in_quotes(*b, 300) : "missing",
                     a != ours.end() ? in_quotes(*a, 300) : "the end");
}

/// Runs in the child, whose standard output it takes over to capture what pipelines print.
class ConformanceChecker {
 public:
  ConformanceChecker(const Installation& installation, const PluginCheck& check,
                     std::string scratch)
      : installation_(installation),
        check_(check),
        scratch_(std::move(scratch)),
        report_("-", true) {}

  bool examine() {
    const bool loads = passes("loads, with this ABI and a valid descriptor",
                              [&] { plugin_ = load_plugin(check_.file); });
    if (!loads) return false;
    if (!plugin_.hooks().empty())
      say("note", fmt::format("of the optional members, its class {}", plugin_.hooks()));
    passes("exports perfhost_entry alone", [&] { check_exports(); });
    passes("declares standard columns with their types",
           [&] { check_vocabulary(plugin_.columns); });
    if (check_.samples.empty()) examine_on(probe_log(), false);
    for (const std::string& sample : check_.samples) {
      std::string text;
      if (passes(fmt::format("has a readable sample, {}", sample),
                 [&] { text = read_text_file(sample, max_sample_bytes); })) {
        examine_on(text, true);
      }
    }
    return !has_failed_;
  }

 private:
  void say(std::string_view verdict, std::string_view text) {
    for (const std::string_view line : split(text, '\n')) {
      report_.write(fmt::format("{:6}{}\n", std::exchange(verdict, ""), printable(line)));
    }
  }

  bool passes(const std::string& claim, const std::function<void()>& test) {
    try {
      test();
    } catch (const Failure& failure) {
      say("FAIL", claim + '\n' + failure.what());
      has_failed_ = true;
      return false;
    }
    say("ok", claim);
    return true;
  }

  void check_exports() const {
    Names others = exported_symbols(check_.file);
    std::erase(others, "perfhost_entry");
    if (others.empty()) return;
    throw Failure(fmt::format("it also exports {}, such as {}; build it with perfhost_add_plugin()",
                              counted(std::ssize(others), "symbol"), others.front()));
  }

  void examine_on(const std::string& text, bool is_sample) {
    if (!find_pipeline(text, is_sample)) return;
    if (plugin_.is_parser() && !is_sample) {
      passes("survives empty and foreign input", [&] { survive({"", "\n", text}); });
      say("skip", "records, chunking and cut input: give it a --sample LOG");
      return;
    }
    std::string expected;
    if (!passes("gives valid batches", [&] { expected = run(text, {}); })) return;
    // One that needs an option is always named.
    if (plugin_.is_parser() &&
        std::ranges::all_of(plugin_.options,
                            [](const perfhost_option* option) { return option->required == 0; })) {
      passes("recognises the sample", [&] {
        if (plugin_.score(text) == 0)
          throw Failure("its score is 0, so `auto` would never choose it");
      });
    }
    passes("gives the same for any chunking and thread count", [&] { check_same(text, expected); });
    passes("survives empty and cut input", [&] {
      Names cuts{""};
      for (const std::size_t part : {1, 2, 3, 5, 7})
        cuts.push_back(text.substr(0, text.size() * part / 8));
      cuts.push_back(text.substr(0, text.size() - std::min<std::size_t>(text.size(), 3)));
      survive(cuts);
    });
  }

  /// Tries the ways in which a plugin of its kind may be wired, until it binds.
  bool find_pipeline(const std::string& text, bool is_sample) {
    std::optional<Failure> refusal;
    for (const std::string& stages : wirings(is_sample)) {
      stages_ = stages;
      try {
        NullListener silence;
        make_job(text, {}, silence).check([](const Plan& plan) {
          for (const Node& node : plan.nodes) check_vocabulary(node.schema);
        });
        say("ok", "binds, with standard columns of their types");
        return true;
      } catch (const Failure& failure) {
        if (!refusal || failure.code() != exit_usage) refusal = failure;
      }
    }
    const bool is_fault =
        refusal->code() != exit_usage || breaks_rule(*refusal) || is_sample || !check_.sets.empty();
    if (is_fault) return passes("binds", [&] { throw Failure(*refusal); });
    say("skip", fmt::format("running it: give it a --sample LOG or --set OPTION=VALUE\n{}",
                            refusal->what()));
    return false;
  }

  Names wirings(bool is_sample) const {
    const auto stage = [](std::string_view use, std::string_view keys = {}) {
      return fmt::format("[[stage]]\nuse = '{}'\n{}\n", use, keys);
    };
    const std::string tested = stage(plugin_.name, "id = 'tested'");
    const std::string sink = plugin_.is_sink() ? "" : stage("probe_sink");
    if (plugin_.is_parser()) return {tested + sink};
    const std::string parser = stage(is_sample ? "auto" : "probe_parser");
    const std::string filled = parser + stage("probe_columns") + tested;
    return {parser + tested + sink, filled + sink,
            fmt::format("{}from = ['probe_columns', 'probe_columns']\n{}", filled, sink)};
  }

  Job make_job(const std::string& text, const Tuning& tuning, Listener& listener) const {
    OutputFile input(scratch_ + "/sample", true);
    input.write(text);
    input.close();
    input.publish();
    Arguments arguments{{}, {scratch_ + "/sample"}, {}};
    const perfhost_option* path = plugin_.option("path");
    if (path != nullptr && path->type == PERFHOST_OPTION_OUTPUT)
      arguments.sets.push_back("tested.path=" + written());
    for (const std::string& set : check_.sets) arguments.sets.push_back("tested." + set);
    JobOptions options{check_.plugin_path, {}, tuning, probe_plugins()};
    options.plugins.push_back(plugin_);
    return {installation_, parse_pipeline(stages_, "check-plugin"), arguments, options, listener};
  }

  std::string written() const { return scratch_ + "/written"; }

  /// What the pipeline prints and writes.
  std::string run(const std::string& text, const Tuning& tuning) const {
    const std::string printed = scratch_ + "/printed";
    const File capture(open(printed.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
    if (!capture || dup2(capture.get(), STDOUT_FILENO) < 0)
      throw Failure(fmt::format("{}: {}", printed, last_error()));
    std::filesystem::remove(written());
    NullListener silence;
    make_job(text, tuning, silence).run();
    constexpr std::size_t most = std::size_t{1} << 30U;
    return read_text_file(printed, most) +
           (std::filesystem::exists(written()) ? read_text_file(written(), most) : "");
  }

  void check_same(const std::string& text, const std::string& expected) const {
    const std::size_t least = 1 + (text.size() / 4000);
    for (const Tuning& tuning : {Tuning{1, {least}}, Tuning{4, {least + 6}},
                                 Tuning{3, {least + 500}}, Tuning{1, {}, true}}) {
      const std::string found = run(text, tuning);
      if (found == expected) continue;
      throw Failure(fmt::format("with {}, chunks of {} bytes and {} batches, {}",
                                counted(static_cast<std::int64_t>(tuning.threads), "thread"),
                                tuning.chunking.bytes, tuning.flatten ? "flat" : "plain",
                                first_difference(expected, found)));
    }
  }

  /// A refusal is a fine answer to these.
  void survive(const Names& texts) const {
    for (const std::string& text : texts) {
      try {
        run(text, {});
      } catch (const Failure& failure) {
        if (breaks_rule(failure)) throw;
      }
    }
  }

  const Installation& installation_;
  const PluginCheck& check_;
  std::string scratch_;
  OutputFile report_;
  Plugin plugin_;
  std::string stages_;
  bool has_failed_ = false;
};

/// The child's status, or nothing if it had to be killed.
std::optional<int> wait_for(pid_t child, std::chrono::seconds limit) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (std::chrono::steady_clock::now() > deadline) {
      kill(child, SIGKILL);
      waitpid(child, &status, 0);
      return std::nullopt;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return status;
}

}  // namespace

ExitCode check_in_child(const Installation& installation, const PluginCheck& check) {
  // Not 0, with which a plugin might call exit() before the checks are through.
  constexpr int all_passed = 42;
  std::string scratch = std::filesystem::temp_directory_path() / "perfhost-check-XXXXXX";
  if (mkdtemp(scratch.data()) == nullptr)
    throw Failure(fmt::format("cannot make {}: {}", scratch, last_error()));
  const pid_t child = fork();
  if (child == 0)
    _exit(ConformanceChecker(installation, check, scratch).examine() ? all_passed : exit_failed);
  const auto status =
      child > 0 ? wait_for(child, std::chrono::seconds(check.timeout_s)) : std::optional(-1);
  std::filesystem::remove_all(scratch);

  if (!status) {
    throw Failure(
        fmt::format("{} did not finish within {} s; it hangs, or needs a longer --timeout",
                    check.file, check.timeout_s));
  }
  if (WIFEXITED(*status) && WEXITSTATUS(*status) == all_passed) return exit_done;
  if (WIFEXITED(*status) && WEXITSTATUS(*status) == exit_failed)
    throw Failure(fmt::format("{} fails the check", check.file));
  throw Failure(fmt::format("{} fails the check: it ended the process", check.file));
}

}  // namespace perfhost::host
