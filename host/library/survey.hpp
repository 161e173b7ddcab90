// What the phases of a spread run must agree on.
#pragma once

#include <perfhost/libperfhost.h>

#include <perfhost/schema.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "pipeline/roles.hpp"
#include "support/wording.hpp"

namespace perfhost::host {

/// The columns of a run over all inputs. One input alone may lack some, or have narrower types.
struct SurveyedColumns {
  struct OfStage {
    Schema schema;
    ColumnRoles roles;
  };

  OfStage parsed;
  OfStage partial;

  std::string token() const;
  /// Throws a Failure for a token that this version did not write.
  static SurveyedColumns from_token(std::string_view token);
};

/// Owns what a perfhost_survey points to.
class Survey {
 public:
  Survey(Names inputs, const SurveyedColumns& columns, bool needs_merge);
  Survey(const Survey&) = delete;
  Survey& operator=(const Survey&) = delete;

  const perfhost_survey* abi() const { return &abi_; }

 private:
  Names inputs_;
  std::vector<const char*> pointers_;
  std::string token_;
  perfhost_survey abi_{};
};

}  // namespace perfhost::host
