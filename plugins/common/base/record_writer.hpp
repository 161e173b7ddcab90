// Adds records whose kernels are known by numbers.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <perfhost/records.hpp>

#include "common/base/interner.hpp"

namespace perfhost {

/// Makes each kernel only once, for as long as there are not too many.
template <class KernelRow, class CallRow>
class RecordWriter {
 public:
  explicit RecordWriter(Records<KernelRow, CallRow>& records) : records_(records) {}

  /// `key` stands for all that `make()` depends on.
  void add(std::initializer_list<Id> key, auto&& make, const CallRow& call) {
    if (kernels_.size() == max_kernels) kernels_.clear();
    const std::string_view bytes(reinterpret_cast<const char*>(key.begin()),
                                 key.size() * sizeof(Id));
    CachedKernel& known =
        kernels_[kernels_.intern(bytes, [&] { return CachedKernel{make(), {}}; })];
    records_.add(known.kernel, known.slot, call);
  }

 private:
  static constexpr std::size_t max_kernels = 16384;

  struct CachedKernel {
    KernelRow kernel;
    KernelSlot slot;
  };

  Records<KernelRow, CallRow>& records_;
  Interner<CachedKernel> kernels_;
};

}  // namespace perfhost
