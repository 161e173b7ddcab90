// oneDNN's dispatch notes, which say why an implementation was passed over.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "workload.hpp"

namespace perfhost::advisor {

/// Most notes name no problem, so each goes with the next creation of its kind.
class Rejections {
 public:
  /// Takes the notes and creations in the order of the log.
  void add(const profile::Layer& layer, const Details& details);
  /// The most telling reason for the layer's problem; empty if there is none.
  std::string reason_for(const profile::Layer& layer) const;

 private:
  struct Note {
    std::string impl, message, file;
  };

  std::map<std::string, std::vector<Note>> pending_;
  std::map<std::string, std::string> reasons_;
};

}  // namespace perfhost::advisor
