// Which field of a descriptor is which. No version number is needed, so one file may mix them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "split.hpp"

namespace perfhost::onednn {

enum class Event : std::uint8_t { exec, create, note, header };

/// `[COMPONENT,]OPERATION,BODY`
struct Head {
  std::string_view component;
  std::string_view operation;
  std::string_view body;
  Event event = Event::exec;
  bool is_nested = false;  ///< its time is within that of a primitive's line

  bool is_graph() const { return component == "graph"; }
  bool is_timed() const { return event == Event::exec || event == Event::create; }
};

/// Nothing if the operation is unknown.
std::optional<Head> read_head(std::string_view descriptor, Dialect dialect);

/// The fields of any kind of line; those that it lacks are empty.
struct Body {
  std::string_view engine;
  std::string_view kind;
  std::string_view impl;
  std::string_view prop_kind;
  std::string_view mds;
  std::string_view attrs;
  std::string_view aux;
  std::string_view problem;
  std::string_view name;
  std::string_view message;
  std::string_view location;
};

/// Nothing if a timed line, without its time, does not have the fields of its layout.
std::optional<Body> read_body(const Head& head, Dialect dialect);

/// The number of fields before the time, for a primitive's body that starts like this one.
std::size_t primitive_width(std::string_view body, Dialect dialect);

}  // namespace perfhost::onednn
