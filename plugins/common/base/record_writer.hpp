// Adds records whose kernels are known by numbers.
#pragma once

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cstddef>
#include <memory>
#include <perfhost/records.hpp>
#include <vector>

#include "common/base/interner.hpp"

namespace perfhost {

/// Makes each kernel only once, for as long as there are not too many.
template <class KernelRow, class CallRow>
class RecordWriter {
 public:
  explicit RecordWriter(Records<KernelRow, CallRow>& records) : records_(records) {}

  /// `key` stands for all that `make()` depends on.
  template <std::size_t size>
  void add(const Id (&key)[size], auto&& make, const CallRow& call) {
    if (kernels_.size() == max_kernels) {
      kernels_.clear();
      index_ = {};
    }
    std::uint64_t digest = size;
    for (const Id part : key) digest = (digest * 0x9E3779B97F4A7C15U) + part;
    digest = mix(digest, 0);
    Id id = index_.find(digest,
                        [&](Id known) { return std::ranges::equal(kernels_[known]->key, key); });
    if (id == no_id) {
      kernels_.push_back(
          std::make_unique<CachedKernel>(CachedKernel{{key, key + size}, {}, make()}));
      id = index_.add(digest);
    }
    CachedKernel& known = *kernels_[id];
    records_.add(known.kernel, known.slot, call);
    if (++added_ % records_per_batch == 0) records_.pass_on();
  }

 private:
  static constexpr std::size_t max_kernels = 16384;
  /// Many for each kernel, yet few enough that the next stages start early.
  static constexpr std::size_t records_per_batch = 65536;

  struct CachedKernel {
    boost::container::small_vector<Id, 10> key;
    KernelSlot slot;
    KernelRow kernel;
  };

  Records<KernelRow, CallRow>& records_;
  HashIndex index_;
  std::vector<std::unique_ptr<CachedKernel>> kernels_;
  std::size_t added_ = 0;
};

}  // namespace perfhost
