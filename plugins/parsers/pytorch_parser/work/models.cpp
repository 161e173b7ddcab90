#include "models.hpp"

#include <fnmatch.h>

#include <string>
#include <unordered_map>
#include <utility>

#include "common/base/text.hpp"

namespace perfhost::pytorch {
namespace {

/// A plain name counts before a pattern, and an earlier pattern before a later one.
class ModelIndex {
 public:
  ModelIndex() {
    for (const WorkModels& models : groups_) {
      for (const WorkModel& each : models) {
        for (const std::string_view name : words(each.names)) {
          if (contains(name, "*")) {
            by_pattern_.emplace_back(name, &each);
          } else {
            by_name_.emplace(name, &each);
          }
        }
      }
    }
  }

  const WorkModel* find(const std::string& name) const {
    std::string_view plain = name;
    consume_suffix(plain, "_");
    for (const std::string_view spelling : {std::string_view(name), plain}) {
      if (const auto found = by_name_.find(spelling); found != by_name_.end()) return found->second;
    }
    for (const auto& [pattern, matched] : by_pattern_) {
      if (fnmatch(pattern.c_str(), name.c_str(), 0) == 0) return matched;
    }
    return nullptr;
  }

 private:
  std::vector<WorkModels> groups_{convolution_models(), product_models(), attention_models(),
                                  tensor_op_models()};
  std::unordered_map<std::string_view, const WorkModel*> by_name_;
  std::vector<std::pair<std::string, const WorkModel*>> by_pattern_;
};

}  // namespace

const WorkModel* find_work_model(std::string_view name, std::string_view op) {
  static const ModelIndex index;
  const WorkModel* named = index.find(std::string(name));
  return named == nullptr && name.starts_with("aten::") ? model_of_op(op) : named;
}

}  // namespace perfhost::pytorch
