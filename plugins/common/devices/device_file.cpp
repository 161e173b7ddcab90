#include "common/devices/device_file.hpp"

#include <fmt/core.h>
#include <fmt/format.h>
#include <toml++/toml.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <perfhost/error.hpp>
#include <perfhost/text.hpp>
#include <span>
#include <sstream>
#include <system_error>

#include "common/base/text.hpp"
#include "common/devices/isa.hpp"

namespace perfhost::devices {
namespace {

// Every later release must read every earlier format. Raise this when a key is added.
constexpr std::int64_t newest_format = 2;
constexpr std::size_t max_bytes = std::size_t{64} << 10U;

constexpr std::string_view device_keys[]{"format",
                                         "description",
                                         "engine",
                                         "isa",
                                         "aliases",
                                         "log_names",
                                         "cores",
                                         "frequency_ghz",
                                         "bandwidth_gbps",
                                         "core_bandwidth_gbps",
                                         "macs_per_clock",
                                         "doubt",
                                         "sources",
                                         "peak_tflops",
                                         "achievable_tflops",
                                         "link_gbps",
                                         "max_cores",
                                         "capability",
                                         "memory_gb"};

std::string read_text(const std::string& path, const std::string& unpacked) {
  std::ifstream file(unpacked, std::ios::binary);
  std::string text(max_bytes + 1, '\0');
  file.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (!file.is_open() || file.bad()) {
    throw Error(fmt::format("cannot read the device file {}: {}", in_quotes(path),
                            std::generic_category().message(errno)));
  }
  text.resize(static_cast<std::size_t>(file.gcount()));
  if (text.size() > max_bytes) {
    throw Error(
        fmt::format("{}: over 64 KiB, which is too large for a device file", printable(path)));
  }
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw Error(fmt::format("{}: the file is UTF-16; save it as UTF-8", printable(path)));
  }
  return to_utf8(text);
}

class DeviceReader {
 public:
  DeviceReader(const std::string& path, const std::string& unpacked) : path_(path) {
    try {
      file_ = toml::parse(read_text(path, unpacked));
    } catch (const toml::parse_error& error) {
      fail(error.source(), printable(error.description()));
    }
  }

  Device read() const {
    check_format();
    for (const auto& [key, value] : file_) check_key(key, device_keys);
    return {.name = std::filesystem::path(path_).stem(),
            .description = text("description"),
            .engine = engine(),
            .isa = isa(),
            .doubt = text("doubt"),
            .aliases = texts("aliases"),
            .log_names = texts("log_names"),
            .cores = figure("cores"),
            .frequency_ghz = figure("frequency_ghz"),
            .bandwidth_gbps = figure("bandwidth_gbps"),
            .core_bandwidth_gbps = figure("core_bandwidth_gbps"),
            .units = units(),
            .peak_tflops = rates("peak_tflops"),
            .achievable_tflops = rates("achievable_tflops"),
            .link_gbps = figure("link_gbps"),
            .max_cores = figure("max_cores"),
            .capability = text("capability"),
            .memory_gb = figure("memory_gb")};
  }

 private:
  [[noreturn]] void fail(const toml::source_region& place, const std::string& message) const {
    throw Error(fmt::format("{}:{}: {}", printable(path_), place.begin.line, message));
  }

  const toml::node& required(const char* key, const char* example) const {
    if (const toml::node* node = file_.get(key)) return *node;
    fail(file_.source(), fmt::format("the device has no '{}'; add a line like {}", key, example));
  }

  void check_format() const {
    const toml::node& format = required("format", "format = 1");
    const std::int64_t version = format.value_exact<std::int64_t>().value_or(0);
    if (version < 1) fail(format.source(), "'format' must be a whole number, such as 1");
    if (version > newest_format) {
      fail(format.source(),
           fmt::format("the file has format {}, and this release reads up to {}; use a newer one",
                       version, newest_format));
    }
  }

  void check_key(const toml::key& key, std::span<const std::string_view> known) const {
    if (is_among(key.str(), known)) return;
    fail(key.source(), fmt::format("unknown key {}; the keys here are {}", in_quotes(key.str()),
                                   join(known, ", ")));
  }

  std::string text(const char* key, const toml::node& node) const {
    if (!node.is_string()) fail(node.source(), fmt::format("'{}' must be text in quotes", key));
    return node.as_string()->get();
  }
  std::string text(const char* key) const {
    return file_.contains(key) ? text(key, *file_.get(key)) : "";
  }

  std::vector<std::string> texts(const char* key) const {
    const toml::node* node = file_.get(key);
    if (node == nullptr) return {};
    if (!node->is_array()) return {text(key, *node)};
    std::vector<std::string> items;
    for (const toml::node& item : *node->as_array()) items.push_back(text(key, item));
    return items;
  }

  double figure(std::string_view key, const toml::node& node) const {
    const double value = node.is_number() ? node.value_or(0.0) : 0;
    if (is_plausible_figure(value)) return value;
    fail(node.source(), fmt::format("'{}' must be a number {}", key, plausible_range));
  }
  std::optional<double> figure(const char* key) const {
    return file_.contains(key) ? std::optional(figure(key, *file_.get(key))) : std::nullopt;
  }

  std::string engine() const {
    const toml::node& node = required("engine", R"(engine = "cpu")");
    std::string word = text("engine", node);
    if (word == "cpu" || word == "gpu") return word;
    fail(node.source(),
         fmt::format(R"('engine' is {}, but must be "cpu" or "gpu")", in_quotes(word)));
  }

  std::string isa() const {
    const std::string word = text("isa");
    if (word.empty()) return {};
    if (const Isa* found = find_isa(word)) return std::string(found->name);
    fail(file_.get("isa")->source(),
         fmt::format("unknown ISA {}; the known ones are {}", in_quotes(word), known_isas()));
  }

  const toml::table& filled_table(const toml::node& node) const {
    if (node.is_table() && !node.as_table()->empty()) return *node.as_table();
    fail(node.source(), "each line of [macs_per_clock] must be like vector = { f32 = 16 }");
  }

  Rates rates(const char* key) const {
    const toml::node* node = file_.get(key);
    if (node == nullptr) return {};
    if (!node->is_table() || node->as_table()->empty())
      fail(node->source(), fmt::format("'{0}' must be like {0} = {{ bf16 = 500 }}", key));
    Rates all;
    for (const auto& [dtype, value] : *node->as_table()) {
      check_key(dtype, rated_dtypes);
      all.emplace(dtype.str(), figure(dtype.str(), value));
    }
    return all;
  }

  std::vector<Unit> units() const {
    std::vector<Unit> all;
    if (file_.contains("peak_tflops") && !file_.contains("macs_per_clock")) return all;
    const toml::node& node = required("macs_per_clock", "macs_per_clock.vector = { f32 = 16 }");
    for (const auto& [name, rates] : filled_table(node)) {
      Unit& unit = all.emplace_back(Unit{.name = std::string(name.str())});
      for (const auto& [key, value] : filled_table(rates)) {
        if (key == "frequency_ghz") {
          unit.frequency_ghz = figure(key.str(), value);
        } else {
          check_key(key, rated_dtypes);
          unit.macs_per_clock.emplace(key.str(), figure(key.str(), value));
        }
      }
    }
    return all;
  }

  const std::string& path_;
  toml::table file_;
};

std::string toml_text(const std::string& text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
  return out.str();
}

std::string format_unit(const Unit& unit) {
  std::vector<std::string> entries;
  for (const std::string_view dtype : rated_dtypes) {
    const auto rate = unit.macs_per_clock.find(dtype);
    if (rate == unit.macs_per_clock.end()) continue;
    entries.push_back(fmt::format("{} = {}", dtype, rate->second));
  }
  if (unit.frequency_ghz) entries.push_back(fmt::format("frequency_ghz = {}", *unit.frequency_ghz));
  return fmt::format("{} = {{ {} }}\n", toml_text(unit.name), join(entries, ", "));
}

}  // namespace

Device read_device(const std::string& path) { return read_device(path, path); }

Device read_device(const std::string& path, const std::string& unpacked) {
  return DeviceReader(path, unpacked).read();
}

std::string format_device(const Device& device) {
  std::string file = "format = 1\n";
  const auto add_text = [&](const char* key, const std::string& text) {
    if (!text.empty()) file += fmt::format("{} = {}\n", key, toml_text(text));
  };
  const auto add_figure = [&](const char* key, std::optional<double> figure) {
    if (figure) file += fmt::format("{} = {}\n", key, *figure);
  };
  add_text("description", device.description);
  add_text("doubt", device.doubt);
  add_text("engine", device.engine);
  add_text("isa", device.isa);
  add_figure("cores", device.cores);
  add_figure("frequency_ghz", device.frequency_ghz);
  add_figure("bandwidth_gbps", device.bandwidth_gbps);
  add_figure("core_bandwidth_gbps", device.core_bandwidth_gbps);
  file += "\n[macs_per_clock]\n";
  for (const Unit& unit : device.units) file += format_unit(unit);
  return file;
}

}  // namespace perfhost::devices
