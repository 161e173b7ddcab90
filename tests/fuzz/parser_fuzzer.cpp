// Feeds bytes to the parser plugin that FUZZ_PLUGIN names, through the ABI and the host's checks.
// What follows a form feed in a text is the file beside the input, and its companion.
// Besides crashes, it finds invalid batches and records that depend on the chunking.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "engine/parser_worker.hpp"

namespace {
using namespace perfhost;
using namespace perfhost::host;

const std::string no_data;

[[noreturn]] void found(const char* fault) {
  std::fprintf(stderr, "%s\n", fault);
  std::abort();
}

/// The bytes as a file, which lasts until the next call.
SourcePtr as_source(std::string_view bytes) {
  static const std::string path =
      std::filesystem::temp_directory_path() / ("perfhost-fuzzed-" + std::to_string(getpid()));
  [[maybe_unused]] static const int registered = std::atexit([] { std::remove(path.c_str()); });
  std::ofstream(path, std::ios::binary) << bytes;
  return std::make_shared<Source>(path, true);
}

struct Subject {
  Instance instance;
  std::string_view bytes;
  std::string_view beside;
  SourcePtr side_file = {};

  static Subject& of(const perfhost_binder* binder) {
    return *static_cast<Subject*>(binder->context);
  }

  void bind() {
    const perfhost_binder binder{
        sizeof binder,
        this,
        instance.port.abi(),
        [](const perfhost_binder* self, const char* option) -> const perfhost_value* {
          static constexpr const char* name[]{"companion", nullptr};
          static constexpr perfhost_value companion{sizeof companion, 0, 0, name, ""};
          static constexpr const char* text[]{
              R"(ACME (?P<op>\w+) (?P<shape>\S+)( v2 (?P<m>\S+))? took (?P<time_us>\S+) us)",
              nullptr};
          static constexpr perfhost_value pattern{sizeof pattern, 0, 0, text, ""};
          if (std::string_view(option) == "pattern") return &pattern;
          return !of(self).beside.empty() && std::string_view(option) == name[0] ? &companion
                                                                                 : nullptr;
        },
        [](const perfhost_binder*) { return 1; },
        [](const perfhost_binder*, std::int32_t) { return "input"; },
        [](const perfhost_binder* self, std::int32_t, std::size_t size) {
          return perfhost_bytes{of(self).bytes.data(), std::min(size, of(self).bytes.size())};
        },
        [](const perfhost_binder*, std::int32_t, std::int32_t) -> const perfhost_column* {
          return nullptr;
        },
        nullptr,
        [](const perfhost_binder* self, const perfhost_column* column, std::int32_t, std::int32_t) {
          Schema& columns = of(self).instance.columns;
          columns.push_back(detail::from_abi(*column));
          return static_cast<std::int32_t>(columns.size() - 1);
        },
        nullptr};
    instance.port.on_file_beside = [this](std::int32_t, const std::string&) -> const char* {
      return beside.empty() || side_file ? nullptr
                                         : (side_file = as_source(beside))->path().c_str();
    };
    instance.port.on_file_named_by = [this](const std::string&) {
      return (side_file = as_source(beside))->path().c_str();
    };
    instance.port.on_take_files = [this](std::optional<std::int32_t>) {
      instance.files = {as_source(bytes)};
    };
    instance.port.call(
        [&] { return (instance.self = instance.plugin.abi->bind(&binder)) != nullptr; });
    instance.wanted.assign(instance.columns.size(), true);
  }

  /// All values of all records, from two chunks that meet at `border`.
  std::string read(std::size_t border) const {
    std::string values;
    const auto keep = [&](const Batch& batch) {
      for (std::size_t row = 0; row < batch.rows(); ++row) {
        for (std::size_t column = 0; column < batch.width(); ++column) {
          if (batch[column].is_null(row)) continue;
          values += static_cast<char>(column);
          append_value(values, batch[column].value(row));
        }
      }
    };
    TaskQueue tasks(1);
    std::optional<ParserWorker> worker;
    if (instance.takes_file(0)) {
      worker.emplace(instance, no_data, tasks).parse({}, {}, 1, 0);
      worker->finish(keep);
      return values;
    }
    std::string state;
    std::int64_t line = 1;
    for (const std::string_view part : {bytes.substr(0, border), bytes.substr(border)}) {
      if (part.empty()) continue;
      const std::vector<char> chunk(part.begin(), part.end());  // so that reading past it shows
      // A new worker knows nothing of the kernels that the last one described.
      if (!worker || instance.plugin.has_flag(PERFHOST_PARALLEL))
        worker.emplace(instance, no_data, tasks);
      const Parsed parsed = worker->parse({chunk.data(), chunk.size()}, state, line, 0);
      for (const Batch& batch : parsed.batches) keep(batch);
      state = parsed.notes.state.value_or(state);
      line += std::count(part.begin(), part.end(), '\n');
    }
    if (worker) worker->finish(keep);
    return values;
  }
};

const Plugin& plugin() {
  static const Plugin loaded = load_plugin(std::getenv("FUZZ_PLUGIN"));
  return loaded;
}

}  // namespace

// libFuzzer must see the plugin's counters before the first input.
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  return plugin().is_parser() ? 0 : 1;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  plugin().score(bytes);
  try {
    const Halves files = is_binary(cut(bytes, '\f').before) ? Halves{bytes, {}} : cut(bytes, '\f');
    Subject subject{{plugin(), "fuzzed", no_data}, files.before, files.after};
    subject.bind();
    const std::size_t middle = files.before.size() / 2;
    const bool takes_lines = !plugin().has_flag(PERFHOST_RAW_BYTES);
    const std::size_t border = takes_lines ? files.before.find('\n', middle) + 1 : middle;
    if (subject.instance.takes_file(0)) {
      subject.read(0);
    } else if (subject.read(0) != subject.read(border))
      found("the records depend on the chunking");
  } catch (const Failure& refusal) {
    // A refusal is fine; the standard library's own messages mean that a check is missing.
    for (const char* sign : {": the plugin ", "basic_string", "vector::", "optional", "variant",
                             "::at", "out of memory"}) {
      if (contains(refusal.what(), sign) && !contains(bytes, sign)) found(refusal.what());
    }
  }
  return 0;
}
