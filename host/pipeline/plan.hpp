// A pipeline that is ready to run: its plugins are bound and every stage's columns are settled.
#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <perfhost/schema.hpp>
#include <string>
#include <vector>

#include "engine/port.hpp"
#include "input/expand.hpp"
#include "pipeline/wiring.hpp"

namespace perfhost::host {

/// One plugin, bound for one stage.
class Instance {
 public:
  Instance(const Plugin& bound, std::string stage_title, const std::string& data_directory)
      : plugin(bound), title(std::move(stage_title)), port(title, data_directory) {}
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  ~Instance();

  /// For perfhost_file_input.path. Throws a Failure.
  bool takes_file(std::int32_t input) const {
    return input >= 0 && input < std::ssize(files) && files[input] != nullptr;
  }
  const char* input_path(std::int32_t input) const;

  const Plugin& plugin;
  const std::string title;
  Port port;
  void* self = nullptr;
  Sources files;                  ///< by a parser's inputs: those that it takes as files, or null
  Schema columns;                 ///< those it added
  std::vector<ColumnRole> roles;  ///< of those
  std::vector<bool> wanted;       ///< of those
};

struct Step {
  std::vector<std::size_t> reads;
  Schema emits;
  // A step that fills nulls leaves alone a column of its name that holds something else: text in
  // place of numbers. Its target is then `no_column`.
  std::vector<std::size_t>
      targets;  ///< for each that it emits, the stage's column; none for a filter
  std::vector<Type> target_types;
  std::vector<bool> fills;  ///< for each target, whether the values that it has stay
  std::int32_t mode = PERFHOST_STEP_REPLACE;
  void* data = nullptr;
  decltype(perfhost_step::run) run = nullptr;
  std::vector<bool> wanted;  ///< of those that it emits
  bool is_needed = true;
};

/// An input of a parser stage.
struct Reading {
  SourcePtr source;
  std::size_t parser = 0;  ///< among the stage's instances
  std::int32_t index = 0;  ///< among that instance's inputs
};

struct ColumnOrigin {
  std::size_t column;
  std::size_t input;
  std::size_t input_column;
};

/// A stage; or a merge, which the host puts in front of a stage that concatenates its inputs.
struct Node {
  enum class Kind : std::uint8_t { parser, rows, merge, stream, sink };

  Kind kind = Kind::rows;
  WiredStage stage;
  std::vector<std::size_t> inputs;  ///< earlier nodes
  Schema schema;
  ColumnRoles roles;
  std::vector<bool> wanted;  ///< of the schema: whether anything downstream reads it
  /// An earlier error leaves it open which columns there would be.
  bool is_uncertain = false;

  std::deque<Instance> instances;        ///< one, but for `auto`; none for a merge
  std::vector<std::vector<bool>> reads;  ///< for each input, the columns that it needs
  std::vector<ColumnOrigin> origins;
  /// For each instance, or each input of a merge: the schema's column for each of its own, or
  /// `no_column` for one that has given way.
  std::vector<std::vector<std::size_t>> column_maps;
  std::vector<Step> steps;
  std::vector<Reading> readings;
  Names outputs;
};

struct Plan {
  std::deque<Node> nodes;  ///< each after those that it reads
};

/// Works out, from the sinks backwards, which columns are read and which steps are needed.
void mark_wanted(Plan& plan);

}  // namespace perfhost::host
