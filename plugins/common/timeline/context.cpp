#include "common/timeline/context.hpp"

#include <algorithm>
#include <vector>

#include "common/base/text.hpp"

namespace perfhost::timeline {

std::string_view module_type_of(std::string_view module) {
  const auto [type, instance] = cut_last(module, '_');
  return !instance.empty() && std::ranges::all_of(instance, is_digit) ? type : module;
}

Id Contexts::in_module(Id outer, std::string_view name) {
  Context context = contexts_[outer];
  const Module module{name, context.module};
  context.module = modules_.intern({key_bytes(module.outer), name}, [&] { return module; });
  return intern(context);
}

Id Contexts::in_annotation(Id outer, std::string_view name) {
  Context context = contexts_[outer];
  context.annotation = name;
  return intern(context);
}

Id Contexts::in_pass(Id outer, std::string_view pass) {
  Context context = contexts_[outer];
  if (context.training_pass == pass || context.training_pass == pass::optimizer) return outer;
  context.training_pass = pass;
  return intern(context);
}

Id Contexts::in_modules_of(Id outer, Id other) {
  Context context = contexts_[outer];
  context.module = contexts_[other].module;
  return intern(context);
}

ContextColumns Contexts::columns_of(Id id) const {
  const Context& context = contexts_[id];
  ContextColumns columns{.annotation = std::string(context.annotation),
                         .training_pass = context.training_pass};
  std::vector<std::string_view> path;
  for (Id module = context.module; module != no_id; module = modules_[module].outer) {
    path.push_back(modules_[module].name);
  }
  if (path.empty()) return columns;
  columns.module = path.front();
  columns.module_type = module_type_of(path.front());
  std::ranges::reverse(path);
  columns.module_path = join(path, "/");
  return columns;
}

Id Contexts::intern(const Context& context) {
  return contexts_.intern({key_bytes(context.module), context.training_pass, context.annotation},
                          [&] { return context; });
}

}  // namespace perfhost::timeline
