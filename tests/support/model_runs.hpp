// The log of a model of different matrix products, with invented times.
#pragma once

#include "support/onednn_log.hpp"

namespace perfhost::test::model_runs {

struct Model {
  int layers = 10;
  int iterations = 20;
  double time_ms = 1;
  double unrest = 0;          ///< by which all iterations but the first four are slower
  double first_layer_ms = 0;  ///< if it differs

  static std::string shape(int layer) { return fmt::format("8x{0}:{0}x8", 8 + layer); }
  static std::string kernel(int layer) { return onednn_log::matmul(shape(layer)); }

  std::string line(int iteration, int layer) const {
    const double best_ms = layer == 0 && first_layer_ms > 0 ? first_layer_ms : time_ms;
    return onednn_log::exec(kernel(layer), best_ms * (iteration < 4 ? 1 : 1 + unrest));
  }

  std::string log() const {
    return onednn_log::repeated(iterations * layers,
                                [&](int call) { return line(call / layers, call % layers); });
  }
};

}  // namespace perfhost::test::model_runs
