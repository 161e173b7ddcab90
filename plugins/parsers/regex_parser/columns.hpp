// Where the groups of a pattern and the constants go in a record.
#pragma once

#include <re2/re2.h>

#include <cstddef>
#include <cstdint>
#include <perfhost/binder.hpp>
#include <perfhost/record.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace perfhost::regex {

struct Options {
  std::string pattern;
  std::vector<std::string> constants, types;
  std::int64_t format = 1;

  void declare(auto& option) {
    option("pattern", pattern,
           "an RE2 expression that a record's line holds; its named groups are columns")
        .required();
    option("constants", constants, "columns that all records share, such as \"library = acme\"");
    option("types", types, "for columns of your own that are not text, such as \"tile = int\"");
    option("format", format, "the version of these keys, which is 1");
  }
};

struct Target {
  std::string name;
  std::size_t group = 0;
  std::string constant = {};  ///< its text, if the group is 0
};

struct TimeTarget : Target {
  std::optional<double> Call::* member;
  double units_per_ms;
};

struct OwnTarget : Target {
  std::size_t column;
  Type type;
};

struct Columns {
  /// Adds those that the standard record lacks. Throws OptionError.
  Columns(const Options& options, Binder& binder);

  RE2 pattern;
  std::vector<Target> of_kernel;
  std::vector<TimeTarget> times;
  std::vector<OwnTarget> own;

 private:
  void add(const Target& target, const Options& options, Binder& binder);
};

/// All of these take empty text for null, and throw Malformed for text that is not of the type.
void set_member(Kernel& kernel, const std::string& name, std::string_view text);
std::optional<double> number_of(const std::string& name, std::string_view text);
Value value_of(const OwnTarget& target, std::string_view text);

}  // namespace perfhost::regex
