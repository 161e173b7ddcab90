#include <fmt/core.h>

#include <perfhost/parser.hpp>

#include "columns.hpp"
#include "common/base/text.hpp"
#include "matcher.hpp"

namespace perfhost::regex {
namespace {

/// Only for files that are small enough to be seen whole; a run tells of the others.
void check_that_it_matches(const RE2& pattern, const Binder& binder) {
  constexpr std::size_t seen_bytes = std::size_t{1} << 20U;
  const auto matches = [&](std::string_view line) {
    return RE2::PartialMatch({line.data(), line.size()}, pattern);
  };
  for (std::size_t input = 0; input < binder.input_count(); ++input) {
    const std::string_view head = binder.peek(input, seen_bytes);
    if (binder.input_name(input) == "stdin" || head.size() == seen_bytes || trim(head).empty() ||
        any_line(head, matches) || std::ranges::any_of(split(head, '\n'), matches))
      return;
  }
  if (binder.input_count() == 0) return;
  // JSON is not quoted, since a trace may start with a dump of the environment.
  const std::string_view first = trim(cut(trim(binder.peek(0, seen_bytes)), '\n').before);
  throw OptionError(
      "pattern",
      fmt::format("the pattern matches no line of {}{}", binder.input_name(0),
                  contains(first, "{") ? "" : ", which starts with " + in_quotes(first, 80)));
}

class RegexParser {
 public:
  static constexpr About about{"regex_parser", "Reads the lines that match a pattern", R"(
Each line that holds `pattern` is a record, and each named group a column. `time_s`, `time_us` and `time_ns` become `time_ms`, and
likewise for `start_ms`. A group with a standard column's name has that column's type, and others are text. Lines that do not match
are the program's own output. Launchers' prefixes are removed first, unless the pattern needs them.

`auto` never chooses it, but finds the format files of packs, which have the same keys; see docs/packs.md.)"};

  static constexpr bool lines_stand_alone = true;

  using Options = regex::Options;

  struct Setup : Columns {
    Setup(const Options& options, Binder& binder) : Columns(options, binder) {
      check_that_it_matches(pattern, binder);
    }
  };

  explicit RegexParser(const Setup& setup) : columns_(setup), matcher_(setup.pattern) {}

  static int score(std::string_view /*head*/) { return 0; }

  void line(RawLine& line, Records<>& records) {
    Match& whole = matcher_.match(line.text());
    if (line.is_plain() && whole.lacks_prefix) return add(whole, line.text(), {}, records);
    const RawLine::Stripped bare = line.strip();
    if (line.is_plain() && bare.text.size() == line.text().size()) whole.lacks_prefix = true;
    const Match& own = matcher_.match(bare.text);
    if (own.groups.empty()) return add(matcher_.match(line.text()), line.text(), {}, records);
    if (bare.is_partial) throw Malformed("partial line");
    if (bare.is_repeated)
      records.warn_at(records.line(),
                      "Ray has left out repeats of this line; record with RAY_DEDUP_LOGS=0",
                      "repeats");
    add(own, bare.text, bare.scope, records);
  }

 private:
  struct KnownKernel {
    Kernel kernel;
    KernelSlot slot = {};
  };

  void add(const Match& match, std::string_view line, std::string_view scope, Records<>& records) {
    if (match.groups.empty()) return records.foreign(line);
    const auto text_of = [&](const Target& target) {
      return target.group == 0 ? std::string_view(target.constant) : match.text(target.group, line);
    };
    Call call;
    for (const TimeTarget& time : columns_.times) {
      if (const auto number = number_of(time.name, text_of(time)))
        call.*time.member = *number / time.units_per_ms;
    }
    KnownKernel& known = kernel_of(text_of, scope);
    values_.clear();
    for (const OwnTarget& own : columns_.own) values_.push_back(value_of(own, text_of(own)));
    for (std::size_t i = 0; i < values_.size(); ++i)
      records.set(columns_.own[i].column, values_[i]);
    records.add(known.kernel, known.slot, call);
  }

  KnownKernel& kernel_of(const auto& text_of, std::string_view scope) {
    constexpr std::size_t max_kernels = 16384;
    if (kernels_.size() == max_kernels) kernels_.clear();
    key_ = scope;
    for (const Target& target : columns_.of_kernel) {
      if (target.group != 0) (key_ += '\n') += text_of(target);
    }
    return kernels_[kernels_.intern(key_, [&] {
      KnownKernel known;
      for (const Target& target : columns_.of_kernel)
        set_member(known.kernel, target.name, text_of(target));
      known.kernel.scope = join_nonempty({scope, known.kernel.scope}, "/");
      return known;
    })];
  }

  const Columns& columns_;
  Matcher matcher_;
  Interner<KnownKernel> kernels_;
  std::string key_;
  std::vector<Value> values_;
};

}  // namespace
}  // namespace perfhost::regex

PERFHOST_PARSER(perfhost::regex::RegexParser)
