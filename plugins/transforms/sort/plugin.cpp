#include <fmt/format.h>

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <perfhost/transform.hpp>

#include "common/query/relational/gather.hpp"
#include "common/query/relational/key_index.hpp"
#include "common/query/relational/names.hpp"
#include "common/query/relational/order.hpp"

namespace perfhost {
namespace {

using relational::RowLocation;

struct SortKey {
  std::size_t column;
  bool descends;
};

/// A record that is held.
struct Entry {
  relational::KeyId part;  // its values of `within`
  RowLocation place;
  std::uint64_t prefix;  // of the first key; settles most comparisons without a look at the record
};

/// Never decreases as the value grows.
std::uint64_t prefix_of(const Value& value) {
  if (value.type() != Type::text) return relational::ordinal(value.real());
  std::uint64_t prefix = 0;
  for (std::size_t i = 0; i < sizeof prefix; ++i) {
    const char byte = i < value.text().size() ? value.text()[i] : '\0';
    prefix = (prefix << 8U) | static_cast<unsigned char>(byte);
  }
  return prefix;
}

class Sort {
 public:
  static constexpr About about{"sort", "Orders records, and can keep only the first few", R"(
`by = ["-total_ms", "op"]`

The sort is stable. Nulls come last in both directions, NaN is above infinity, and text is ordered by
its bytes. A key written `name?` counts only if the input has it.

With `within = ["scope", "event"]`, records that agree in those columns stay together, in the order
in which such groups first appear, and `limit` counts in each group.

Without a limit all records are held in memory. With one, memory is bounded by the records kept.

With `keep_rest`, the records past the limit follow in the order in which they came. That is for a sink
which shows the first few and adds up the others, and is much quicker than ordering all.
)"};

  struct Options {
    std::vector<std::string> by;
    std::optional<std::int64_t> limit;
    std::vector<std::string> within;
    bool keep_rest = false;
    bool keep_order = false;
    void declare(auto& option) {
      option("by", by, "columns to order by; a leading - descends");
      option("limit", limit, "records to keep");
      option("within", within, "columns whose groups are ordered and limited apart");
      option("keep_rest", keep_rest, "give the records past the limit too, unordered");
      option("keep_order", keep_order,
             "give the records within the limit in the order in which they came");
    }
  };

  Sort(const Options& options, Binder& binder)
      : stage_(binder.stage()),
        schema_(binder.pass_through()),
        keeps_rest_(options.keep_rest),
        keeps_order_(options.keep_order) {
    if (options.by.empty() && options.within.empty() && !options.limit) {
      throw Error("give `by`, the columns to order by, or `limit`");
    }
    if (options.limit) {
      if (*options.limit < 0) {
        throw OptionError("limit", fmt::format("{} is no limit; give 0 or more", *options.limit));
      }
      limit_ = static_cast<std::size_t>(*options.limit);
    }
    const relational::InputColumns input(binder);
    for (const std::string& key : options.by) {
      const bool descends = key.starts_with('-') && !find_column(schema_, key);
      if (const auto column = input.find(key.substr(descends ? 1 : 0), "by")) {
        keys_.push_back({input.read(*column), descends});
      }
    }
    within_ = input.read_keys(options.within, "within");
  }

  void consume(const Batch& batch) {
    if (limit_ == 0) return keeps_rest_ ? stage_.emit(batch) : void();
    const std::size_t held = entries_.size();
    const auto number = static_cast<std::uint32_t>(batches_.size());
    batches_.push_back(batch);
    const relational::KeyIds parts =
        within_.empty() ? relational::KeyIds() : parts_.add(batch, within_);
    for (std::uint32_t row = 0; row < batch.rows(); ++row) {
      const Entry entry =
          entry_for(within_.empty() ? 0 : parts.of_record(batch, row), {number, row});
      const bool is_full = entry.part < bars_.size() && bars_[entry.part];
      if (!is_full || comes_before(entry, *bars_[entry.part])) entries_.push_back(entry);
    }
    if (keeps_rest_ || keeps_order_) {
      if (entries_.size() / 2 > std::max(limit_, kept_at_last_bars_)) set_bars();
      return;
    }
    if (entries_.size() == held) {
      batches_.pop_back();
      return;
    }
    rows_held_ += batch.rows();
    if (rows_held_ >= rows_before_trimming_ && rows_held_ / 2 > limit_) trim();
  }

  void finish() {
    order_and_limit();
    if (keeps_order_) std::ranges::sort(entries_, {}, &Entry::place);
    constexpr std::size_t at_once = 32 * rows_per_batch;
    for (std::span<const Entry> rest = entries_; !rest.empty();) {
      const auto some = rest.first(std::min(at_once, rest.size()));
      for (const Batch& batch : copies_of(some)) stage_.emit(batch);
      rest = rest.subspan(some.size());
    }
    if (keeps_rest_) emit_rest();
  }

 private:
  Value value_at(RowLocation place, std::size_t column) const {
    return batches_[place.batch][column].value(place.row);
  }

  Entry entry_for(relational::KeyId part, RowLocation place) const {
    const Value first = keys_.empty() ? Value() : value_at(place, keys_[0].column);
    if (first.is_null()) return {part, place, ~std::uint64_t{0}};
    return {part, place, keys_[0].descends ? ~prefix_of(first) : prefix_of(first)};
  }

  bool comes_before(const Entry& a, const Entry& b) const {
    if (a.part != b.part) return a.part < b.part;
    if (a.prefix != b.prefix) return a.prefix < b.prefix;
    const bool prefix_is_exact = !keys_.empty() && schema_[keys_[0].column].type == Type::real;
    for (const auto& [column, descends] : std::span(keys_).subspan(prefix_is_exact ? 1 : 0)) {
      const Value left = value_at(a.place, column);
      const Value right = value_at(b.place, column);
      if (left.is_null() != right.is_null()) return right.is_null();
      if (left.is_null()) continue;
      const auto order = relational::compare(left, right);
      if (std::is_neq(order)) return std::is_lt(order) != descends;
    }
    return a.place < b.place;
  }

  /// By prefix, which needs no branch and no record; then each run of equal prefixes in full.
  void order() {
    const auto by_prefix = [](const Entry& a, const Entry& b) {
      __extension__ using Wide = unsigned __int128;
      return ((Wide{a.part} << 64U) | a.prefix) < ((Wide{b.part} << 64U) | b.prefix);
    };
    boost::sort::pdqsort_branchless(entries_.begin(), entries_.end(), by_prefix);
    for (auto run = entries_.begin(); run != entries_.end();) {
      const auto end = std::find_if(run, entries_.end(),
                                    [&](const Entry& entry) { return by_prefix(*run, entry); });
      std::sort(run, end, [this](const Entry& a, const Entry& b) { return comes_before(a, b); });
      run = end;
    }
  }

  void order_and_limit() {
    order();
    std::vector<std::size_t> counts(parts_.size() + 1);
    std::size_t kept = 0;
    for (const Entry& entry : entries_) {
      if (counts[entry.part]++ < limit_) entries_[kept++] = entry;
    }
    entries_.resize(kept);
  }

  /// Drops the entries that can no longer make the limit.
  void set_bars() {
    order_and_limit();
    kept_at_last_bars_ = entries_.size();
    find_bars();
  }

  void find_bars() {
    bars_.assign(parts_.size() + 1, std::nullopt);
    for (std::size_t i = limit_ - 1; i < entries_.size(); ++i) {
      if (entries_[i + 1 - limit_].part == entries_[i].part) bars_[entries_[i].part] = entries_[i];
    }
  }

  void emit_rest() {
    std::ranges::sort(entries_, {}, &Entry::place);
    auto given = entries_.begin();
    for (std::uint32_t number = 0; number < batches_.size(); ++number) {
      stage_.emit(std::exchange(batches_[number], Batch()).filter([&](std::size_t row) {
        const bool is_given = given != entries_.end() &&
                              given->place == RowLocation{number, static_cast<std::uint32_t>(row)};
        if (is_given) ++given;
        return !is_given;
      }));
    }
  }

  /// Copies out the records that can still make the limit, and lets go of the batches.
  void trim() {
    order_and_limit();
    batches_ = copies_of(entries_);
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      entries_[i].place = {static_cast<std::uint32_t>(i / rows_per_batch),
                           static_cast<std::uint32_t>(i % rows_per_batch)};
    }
    find_bars();
    rows_held_ = entries_.size();
    rows_before_trimming_ = (2 * rows_held_) + rows_per_batch;
  }

  /// Column by column, since one may fit in the processor's cache where all do not.
  std::vector<Batch> copies_of(std::span<const Entry> entries) const {
    std::vector<RowLocation> places(entries.size());
    std::ranges::transform(entries, places.begin(), &Entry::place);
    std::vector<Batch> copies;
    for (std::size_t first = 0; first < places.size(); first += rows_per_batch) {
      copies.emplace_back(std::min(rows_per_batch, places.size() - first),
                          std::vector<Column>(schema_.size()));
    }
    std::vector<std::size_t> needed;
    for (std::size_t column = 0; column < schema_.size(); ++column) {
      if (stage_.is_wanted(column) || std::ranges::count(keys_, column, &SortKey::column) > 0)
        needed.push_back(column);
    }
    stage_.tasks().for_each(needed.size(), [&](std::size_t index) {
      const std::size_t column = needed[index];
      for (std::size_t i = 0; i < copies.size(); ++i) {
        const auto own = std::span(places).subspan(i * rows_per_batch, copies[i].rows());
        copies[i].set(column, relational::gather(batches_, own, column, schema_[column].type));
      }
    });
    return copies;
  }

  Stage& stage_;
  Schema schema_;
  bool keeps_rest_;
  bool keeps_order_;
  std::vector<SortKey> keys_;
  std::vector<relational::KeyColumn> within_;
  std::size_t limit_ = std::numeric_limits<std::size_t>::max();

  relational::KeyIndex parts_;
  std::vector<Batch> batches_;
  std::vector<Entry> entries_;
  std::vector<std::optional<Entry>> bars_;  // for a part that is full: the record to beat
  std::size_t kept_at_last_bars_ = 0;
  std::size_t rows_held_ = 0;
  std::size_t rows_before_trimming_ = 0;
};

}  // namespace
}  // namespace perfhost

PERFHOST_TRANSFORM(perfhost::Sort)
