// The values of the column `work_accuracy`: how a record's `flops` and `bytes` stand to the work
// that the call really needs. An efficiency errs the same way as they do.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace perfhost::model {

enum class Accuracy : std::uint8_t {
  exact,  ///< the column is null
  lower_bound,
  upper_bound,
  estimate,  ///< it may err either way
  measured,  ///< what the hardware counted: work that it did, and traffic to its memory
};

constexpr std::string_view name_of(Accuracy accuracy) {
  switch (accuracy) {
    case Accuracy::lower_bound: return "lower_bound";
    case Accuracy::upper_bound: return "upper_bound";
    case Accuracy::estimate: return "estimate";
    case Accuracy::measured: return "measured";
    case Accuracy::exact: break;
  }
  return {};
}

/// Any text that is none of the names stands for an estimate.
constexpr Accuracy accuracy_named(std::string_view name) {
  for (const Accuracy accuracy :
       {Accuracy::exact, Accuracy::lower_bound, Accuracy::upper_bound, Accuracy::measured}) {
    if (name == name_of(accuracy)) return accuracy;
  }
  return Accuracy::estimate;
}

/// Of a figure that rests on two others.
constexpr Accuracy combined(Accuracy a, Accuracy b) {
  if (a == b || b == Accuracy::exact) return a;
  if (a == Accuracy::exact || a == Accuracy::measured) return b;
  return b == Accuracy::measured ? a : Accuracy::estimate;
}

}  // namespace perfhost::model
