// Where a call stands in the model: within which modules, annotation and pass of training.
#pragma once

#include <string>
#include <string_view>

#include "common/base/interner.hpp"

namespace perfhost::timeline {

namespace pass {
inline constexpr std::string_view forward = "forward";
inline constexpr std::string_view backward = "backward";
inline constexpr std::string_view optimizer = "optimizer";
}  // namespace pass

/// For a parser's Kernel struct to hold and declare.
struct ContextColumns {
  std::string module, module_type, module_path, annotation;
  std::string_view training_pass;

  void declare(auto& column) {
    column("module", module);
    column("module_type", module_type);
    column("module_path", module_path);
    column("annotation", annotation);
    column("training_pass", training_pass);
  }
};

/// `Linear` for `Linear_3`.
std::string_view module_type_of(std::string_view module);

/// Numbers the contexts of one trace, so that a call needs to hold only a number. The names that it
/// is given must outlive it.
class Contexts {
 public:
  /// Within no module or annotation, in the forward pass.
  static constexpr Id top = 0;

  Contexts() { intern({}); }

  Id in_module(Id outer, std::string_view name);
  Id in_annotation(Id outer, std::string_view name);
  /// What an optimizer runs stays the optimizer's, even if it is a backward pass.
  Id in_pass(Id outer, std::string_view pass);
  /// With the modules of `other` in place of its own: a gradient's are those of its forward call.
  Id in_modules_of(Id outer, Id other);

  ContextColumns columns_of(Id id) const;

 private:
  struct Module {
    std::string_view name;
    Id outer;
  };

  struct Context {
    Id module = no_id;
    std::string_view annotation;
    std::string_view training_pass = pass::forward;
  };

  Id intern(const Context& context);

  Interner<Module> modules_;
  Interner<Context> contexts_;
};

}  // namespace perfhost::timeline
