#include "input/repeats.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <perfhost/text.hpp>

#include "support/failure.hpp"

namespace perfhost::host {
namespace {

std::string start_of(Source& source, std::size_t size) {
  try {
    std::string start(source.peek(size));
    source.forget_head();
    return start;
  } catch (const InputFailure&) {
    return {};  // reading it meets the fault again
  }
}

/// Headings that perfhost's records and totals have, and other tables hardly.
bool is_own_table(Source& source) {
  if (!source.size() || !contains(std::filesystem::path(source.path()).filename().string(), ".csv"))
    return false;
  const std::string start = start_of(source, 4096);
  const std::string_view header = cut(start, '\n').before;
  return contains(header, "library,library_version,") || contains(header, "total_ms,share_pct");
}

class RepeatFinder {
 public:
  explicit RepeatFinder(const Sources& sources) {
    for (const SourcePtr& source : sources) {
      by_path_.emplace(source->path(), source.get());
      const auto file = identity_of(*source);
      if (!file) continue;
      Source*& kept = by_identity_.try_emplace(*file, source.get()).first->second;
      if (kept != source.get() && precedence_of(*source) > precedence_of(*kept))
        kept = source.get();
    }
    has_logs_ = !std::ranges::all_of(sources,
                                     [](const SourcePtr& source) { return is_own_table(*source); });
  }

  /// How it repeats another input; empty if it does not.
  std::string repetition_by(Source& source) const {
    if (const auto file = identity_of(source); file && by_identity_.at(*file) != &source) {
      const std::string& other = by_identity_.at(*file)->name();
      return other == source.name() ? "is given twice" : "is the same file as " + other;
    }
    const auto [plain, ending] = cut_last(source.path(), '.');
    const auto other =
        is_among(ending, {"gz", "zst", "xz", "bz2"}) ? by_path_.find(plain) : by_path_.end();
    if (other != by_path_.end() && source.size() && other->second->size()) {
      constexpr std::size_t compared_bytes = std::size_t{1} << 20U;
      const std::string start = start_of(source, compared_bytes);
      if (!start.empty() && start == start_of(*other->second, compared_bytes))
        return fmt::format("starts exactly as {} does", other->second->name());
    }
    return has_logs_ && !source.is_named() && is_own_table(source)
               ? "looks like an earlier output of perfhost"
               : "";
  }

 private:
  using Identity = std::pair<dev_t, ino_t>;

  static std::optional<Identity> identity_of(const Source& source) {
    struct stat status{};
    if (!source.size() || stat(source.file().c_str(), &status) != 0) return std::nullopt;
    return Identity(status.st_dev, status.st_ino);
  }

  static std::pair<bool, bool> precedence_of(const Source& source) {
    std::error_code missing;
    return {source.is_named(), !std::filesystem::is_symlink(source.path(), missing)};
  }

  std::map<std::string_view, Source*> by_path_;
  std::map<Identity, Source*> by_identity_;
  bool has_logs_ = false;
};

}  // namespace

void leave_out_repeats(Expansion& inputs) {
  if (inputs.sources.size() < 2) return;
  const RepeatFinder finder(inputs.sources);
  Sources kept;
  for (const SourcePtr& source : inputs.sources) {
    const std::string repetition = finder.repetition_by(*source);
    if (repetition.empty() || source->is_named()) kept.push_back(source);
    if (repetition.empty()) continue;
    inputs.warnings.push_back(fmt::format(
        "{} {}, so {}", source->name(), repetition,
        source->is_named() ? "its run counts twice" : "it is left out; name it to read it too"));
  }
  inputs.sources = std::move(kept);
}

}  // namespace perfhost::host
