// What the files of a run say of each other.
#pragma once

#include <perfhost/binder.hpp>
#include <string>
#include <vector>

#include "layers.hpp"
#include "profile.hpp"

namespace perfhost::trtexec {

struct Options {
  std::optional<Path> companion;

  void declare(auto& option) {
    option("companion", companion,
           "the engine's layer file; by default it is looked for beside each profile");
  }
};

struct Setup {
  /// Throws an OptionError for a companion that is no layer file.
  Setup(const Options& options, const Binder& binder);

  struct LayerFile {
    std::string name;
    Layers layers;
  };

  struct File {
    enum class Kind : std::uint8_t { log, json, layers };

    Kind kind = Kind::log;
    Banner banner;       ///< of a JSON: that of its run's log, if that is an input too
    std::string better;  ///< see gpu::better_forms()
    std::vector<LayerFile> candidates;  ///< found beside it
  };

  std::optional<LayerFile> companion;
  std::vector<File> files;
};

}  // namespace perfhost::trtexec
