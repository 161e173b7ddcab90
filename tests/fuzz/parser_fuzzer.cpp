// Feeds bytes to the parser plugin that FUZZ_PLUGIN names, through the ABI and the host's checks.
// Besides crashes, it finds invalid batches and records that depend on the chunking.
#include <cstdio>
#include <cstdlib>

#include "engine/parser_worker.hpp"

namespace {
using namespace perfhost;
using namespace perfhost::host;

const std::string no_data;

[[noreturn]] void found(const char* fault) {
  std::fprintf(stderr, "%s\n", fault);
  std::abort();
}

struct Subject {
  Instance instance;
  std::string_view bytes;

  static Subject& of(const perfhost_binder* binder) {
    return *static_cast<Subject*>(binder->context);
  }

  void bind() {
    const perfhost_binder binder{
        sizeof binder,
        this,
        instance.port.abi(),
        [](const perfhost_binder*, const char*) -> const perfhost_value* { return nullptr; },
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
    std::optional<ParserWorker> worker;
    std::string state;
    std::int64_t line = 1;
    for (const std::string_view part : {bytes.substr(0, border), bytes.substr(border)}) {
      if (part.empty()) continue;
      const std::vector<char> chunk(part.begin(), part.end());  // so that reading past it shows
      // A new worker knows nothing of the kernels that the last one described.
      if (!worker || instance.plugin.has_flag(PERFHOST_PARALLEL)) worker.emplace(instance, no_data);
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
    Subject subject{{plugin(), "fuzzed", no_data}, bytes};
    subject.bind();
    const bool takes_lines = !plugin().has_flag(PERFHOST_RAW_BYTES);
    const std::size_t border = takes_lines ? bytes.find('\n', size / 2) + 1 : size / 2;
    if (subject.read(0) != subject.read(border)) found("the records depend on the chunking");
  } catch (const Failure& refusal) {
    // A refusal is fine; the standard library's own messages mean that a check is missing.
    for (const char* sign : {": the plugin ", "basic_string", "vector::", "optional", "variant",
                             "::at", "out of memory"}) {
      if (contains(refusal.what(), sign) && !contains(bytes, sign)) found(refusal.what());
    }
  }
  return 0;
}
