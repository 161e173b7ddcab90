// The parser's options, and what all its inputs share.
#pragma once

#include <memory>
#include <optional>
#include <perfhost/binder.hpp>
#include <perfhost/model/step.hpp>
#include <string>
#include <vector>

#include "capture.hpp"

namespace perfhost::pytorch {

struct Options {
  std::string level = "operator";
  bool spans = false;
  std::optional<std::string> step;
  std::optional<Path> companion;
  std::vector<std::string> moe;

  void declare(auto& option) {
    option("level", level,
           "`operator` gives one record for an operation and the wrappers around it; `self` "
           "gives one for each event, as PyTorch's own table counts them, and no shapes")
        .choices({"operator", "self"});
    option("spans", spans, model::spans_help);
    option("step", step, model::step_help);
    option("companion", companion, "the trace of the capture of the graphs that the inputs replay");
    option(
        "moe", moe,
        "what a trace lacks of its layers of experts: `top_k=N`, `inner=N` (of one expert on this "
        "rank), and if they differ from the tokens', `weights=TYPE` and `dtype=TYPE`");
  }
};

struct Setup {
  /// Throws an OptionError for a companion that is no capture.
  Setup(const Options& given, const Binder& binder);

  Options options;
  std::optional<ExpertSizes> experts;
  std::shared_ptr<const Capture> capture;
  bool has_one_input;
};

}  // namespace perfhost::pytorch
