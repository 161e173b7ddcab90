// A batch that waits for the end of the input.
#pragma once

#include <cstddef>
#include <cstdint>
#include <perfhost/batch.hpp>
#include <perfhost/tasks.hpp>
#include <vector>

#include "common/query/relational/key_index.hpp"

namespace perfhost::steady {

/// Where shapes keep changing, a batch has nearly as many kernels as records, and most of its size
/// is their other text, over and over. Such a column is held as a byte for each kernel.
class HeldBatch {
 public:
  HeldBatch(const Batch& batch, relational::KeyIds identities);

  std::size_t rows() const { return rest_.rows(); }
  Id identity(std::size_t row) const { return identities_.of_record(rest_, row); }
  /// The batch, but with some columns of text null.
  const Batch& numbers() const { return rest_; }
  Batch whole(const Tasks& tasks) const;

 private:
  struct Packed {
    std::size_t column;
    Table table;
    Column distinct;
    std::vector<std::uint8_t> codes;
  };

  void pack(std::size_t column);

  Batch rest_;
  relational::KeyIds identities_;
  std::vector<Packed> packed_;
};

}  // namespace perfhost::steady
