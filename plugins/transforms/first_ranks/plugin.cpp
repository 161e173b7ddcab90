#include <fmt/core.h>

#include <algorithm>
#include <perfhost/transform.hpp>

#include "common/base/interner.hpp"
#include "common/base/lenient_reader.hpp"
#include "common/base/text.hpp"

namespace perfhost {
namespace {

class FirstRanks {
 public:
  static constexpr About about{"first_ranks",
                               "Keeps the spans of only the first few ranks of a job", R"(
The ranks of a job mostly run the same kernels, so a stage whose memory grows with its input need not see
a thousand of them. Records that are no spans, or that have no rank, all pass.)"};

  struct Options {
    std::int64_t limit = 32;
    std::string purpose;
    void declare(auto& option) {
      option("limit", limit, "inputs with a rank to keep");
      option("purpose", purpose,
             "if any are left out, a note says that this is of the others alone");
    }
  };

  FirstRanks(const Options& options, Binder& binder)
      : options_(options), stage_(binder.stage()), reader_(lenient_reader<Origin>(binder)) {
    if (options.limit < 1) throw OptionError("limit", "limit must be 1 or more");
    binder.pass_through();
  }

  void consume(const Batch& batch) {
    const auto& columns = reader_.columns();
    if (std::ranges::any_of(columns,
                            [&](std::size_t column) { return batch.column(column).is_absent(); }))
      return stage_.emit(batch);
    const bool is_per_kernel = batch.all_per_kernel(columns);
    const Batch table = is_per_kernel ? batch.kernel_table() : batch;
    const auto origins = reader_.rows(table);
    std::vector<bool> is_kept(table.rows());
    for (std::size_t row = 0; row < table.rows(); ++row) {
      Origin origin;
      is_kept[row] = !origins.read(row, origin) || sources_.intern(origin.source) < options_.limit;
    }
    if (std::ranges::count(is_kept, false) == 0) return stage_.emit(batch);
    stage_.emit(batch.filter(
        [&](std::size_t row) { return is_kept[is_per_kernel ? batch.key(row) : row]; }));
  }

  void finish() {
    if (options_.purpose.empty() || std::ssize(sources_) <= options_.limit) return;
    stage_.note(fmt::format("{} are those of the first {} of {}", options_.purpose, options_.limit,
                            counted(sources_.size(), "rank")));
  }

 private:
  struct Origin {
    std::string_view source, span_kind;
    std::int64_t rank = 0;

    void declare(auto& column) {
      column("source", source);
      column("span_kind", span_kind);
      column("rank", rank);
    }
  };

  Options options_;
  Stage& stage_;
  Reader<Origin> reader_;
  Dictionary sources_;
};

}  // namespace
}  // namespace perfhost

PERFHOST_TRANSFORM(perfhost::FirstRanks)
