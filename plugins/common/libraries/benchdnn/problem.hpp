// One record on its way to benchdnn arguments. Internal to this library.
#pragma once

#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/text.hpp"
#include "common/libraries/benchdnn/command.hpp"
#include "common/libraries/onednn/attributes.hpp"
#include "common/libraries/onednn/memory.hpp"

namespace perfhost::benchdnn {

/// Thrown where benchdnn could only be given another problem than the record's.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Problem {
 public:
  Problem(const Record& record, std::optional<onednn::Version> target);

  std::string_view kind;  ///< without `_v2`
  std::string_view prop_kind;
  std::string_view shape;
  std::vector<onednn::Memory> memories;
  std::vector<onednn::Attribute> attributes;

  /// Whether the benchdnn that is written for is at least of this version.
  bool since(int major, int minor) const { return target_ >= onednn::Version{major, minor}; }
  /// Whether a 2.x or older log is converted for 3.x, which dropped some algorithms.
  bool is_upgrade() const { return is_before_3_ && since(3, 0); }

  /// Empty if there is none.
  std::string_view aux(std::string_view key) const;
  /// The first tensor of that name, else of the second; null if there is none.
  const onednn::Memory* find(std::string_view name, std::string_view other = {}) const;
  /// As find(), but throws Refusal.
  const onednn::Memory& get(std::string_view name, std::string_view other = {}) const;

  /// Adds `--name=value`, unless the value is empty. Throws Refusal if it is not plain text.
  void option(std::string_view name, std::string_view value);
  /// The options and then the shape.
  std::string finish() const;

 private:
  std::string_view aux_;
  onednn::Version target_;
  bool is_before_3_ = false;
  std::string options_ = "--reset --allow-enum-tags-only=0";
};

/// As benchdnn writes the parts of a value.
inline std::string with_colons(const std::vector<std::string_view>& parts) {
  return join(parts, ":");
}

struct Driver {
  std::string_view kind;
  std::string_view name;
  void (*add_options)(Problem&);
};

/// Null if benchdnn has no driver for this kind of primitive.
const Driver* find_driver(std::string_view kind);

void add_attributes(Problem& problem);

/// An element-wise algorithm as `name[:alpha[:beta]]`, in 3.x's terms if the problem is an upgrade.
std::string current_eltwise(const Problem& problem, std::string_view eltwise);

}  // namespace perfhost::benchdnn
