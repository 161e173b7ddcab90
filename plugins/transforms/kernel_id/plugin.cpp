#include <perfhost/transform.hpp>

#include "common/query/relational/key_index.hpp"

namespace perfhost {
namespace {

class KernelId {
 public:
  static constexpr About about{
      "kernel_id", "Numbers kernels, so that the branches of a pipeline can name them", R"(
Records that agree in `@kernel` get the same `kernel_id`. It is a hash of 48 bits, and holds only within
one run. `advisor` lists the ids of each finding, by which a report shows its kernels.)"};

  explicit KernelId(Binder& binder) {
    const Schema schema = binder.schema();
    std::vector<std::size_t> reads;
    std::vector<relational::KeyColumn> keys;
    for (std::size_t column = 0; column < schema.size(); ++column) {
      if (binder.role(column) != ColumnRole::kernel) continue;
      keys.push_back({reads.size(), schema[column].type});
      reads.push_back(binder.read(schema[column].name));
    }
    binder.step(reads,
                {{"kernel_id", Type::integer, Fold::same, "the same for the calls of one kernel"}},
                [keys](const Batch& batch, const Reporter& /*unused*/) {
                  const relational::Digests digests = relational::digests_of(batch, keys);
                  ColumnBuilder ids(Type::integer);
                  for (std::size_t row = 0; row < batch.rows(); ++row) {
                    const std::uint64_t digest =
                        digests.values[digests.table == Table::kernels ? batch.key(row) : row];
                    ids.append_integer(static_cast<std::int64_t>(digest >> 16U));
                  }
                  return Batch(batch.rows(), {ids.finish()});
                });
  }
};

}  // namespace
}  // namespace perfhost

PERFHOST_TRANSFORM(perfhost::KernelId)
