// Spreads a stage over machines: each runs the partial phase on its inputs, and one the merge.
#pragma once

#include <cstddef>
#include <perfhost/binder.hpp>
#include <perfhost/stage.hpp>
#include <string>

#include "common/base/state.hpp"

namespace perfhost {

struct PhaseOption {
  std::string phase = "whole";

  void declare(auto& option) {
    option("phase", phase,
           "`partial` reduces some inputs to a state; `merge` takes the states of all, in order")
        .choices({"whole", "partial", "merge"});
  }
};

/// For a merge: declares that it reads the states, and gives their column.
inline std::size_t read_states(const Binder& binder) {
  const Schema input = binder.schema();
  const auto column = find_column(input, state_name);
  if (!column || input[*column].type != Type::text)
    throw OptionError("phase", R"(the input must come from a stage with phase = "partial")");
  return binder.read(state_name);
}

/// For a stage whose whole state is one record.
class Phase {
 public:
  /// Adds the columns of `Out`, unless the phase is partial.
  template <class Out>
  static Phase bind(const PhaseOption& option, Binder& binder) {
    Phase phase;
    phase.is_partial_ = option.phase == "partial";
    if (option.phase == "merge") phase.states_ = read_states(binder);
    if (phase.is_partial_) {
      binder.add(Field{state_name, Type::text, Fold::same, "the stage's state, for the merge"});
    } else {
      binder.add<Out>();
    }
    return phase;
  }

  bool is_partial() const { return is_partial_; }
  bool is_merge() const { return states_ != no_column; }

  /// Calls `merge(StateReader&)` for each record.
  void for_each_state(const Batch& batch, auto&& merge) const {
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      StateReader state(batch[states_].value(row).text());
      merge(state);
      StateReader::require(state.at_end());
    }
  }

  static void emit(const StateWriter& state, const Stage& stage) {
    stage.emit(Batch(1, {repeat(Value(std::string_view(state.text())), 1)}));
  }

 private:
  bool is_partial_ = false;
  std::size_t states_ = no_column;
};

}  // namespace perfhost
