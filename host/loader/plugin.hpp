// A loaded plugin whose descriptor has been checked.
#pragma once

#include <perfhost/abi.h>

#include <memory>
#include <perfhost/schema.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "support/wording.hpp"

namespace perfhost::host {

struct Format;

struct Plugin {
  std::string name;
  std::string file;
  const perfhost_plugin* abi = nullptr;
  std::vector<const perfhost_option*> options;
  Schema columns;                             ///< those that it says it adds
  std::shared_ptr<const Format> format = {};  ///< if `file` is a format file

  bool is_parser() const { return abi->kind == PERFHOST_KIND_PARSER; }
  bool is_sink() const { return abi->kind == PERFHOST_KIND_SINK; }
  bool has_flag(std::uint32_t flag) const { return (abi->flags & flag) != 0; }
  std::string_view kind() const;
  std::string summary() const;
  /// perfhost_plugin.hooks, or else empty.
  std::string_view hooks() const;

  /// Null if it has none of that name.
  const perfhost_option* option(std::string_view option_name) const;
  Names option_names() const;
  /// Parsers: how sure it is that this is the head of its format, from 0 to 100.
  int score(std::string_view head) const;
};

/// Loads a shared object for good. Throws a Failure that says why the file is no usable plugin.
Plugin load_plugin(const std::string& file, bool is_shipped = false);

/// Checks a descriptor as load_plugin() does. The plugin's name is that of its file.
Plugin adopt_plugin(const perfhost_plugin* abi, const std::string& file);

/// Throws a Failure if the ABI forbids this column.
Field checked_field(const perfhost_column* column);

/// The entries of one of the ABI's lists, which may itself be null.
template <class T>
std::vector<T> entries_of(const T* list) {
  std::vector<T> entries;
  for (; list != nullptr && *list != nullptr; ++list) entries.push_back(*list);
  return entries;
}

Names names_of(const char* const* list);

}  // namespace perfhost::host
