// Gathers the events of one trace.
#pragma once

#include <array>
#include <set>
#include <string>
#include <string_view>

#include "common/formats/chrome_trace/parser.hpp"
#include "events.hpp"
#include "records.hpp"

namespace perfhost::pytorch {

class Profile {
  enum Argument : std::uint8_t {
    dims,
    types,
    values,
    correlation,
    external_id,
    old_external_id,
    device,
    stream,
    sequence,
    bytes,
    collective_name,
    collective_type,
    input_elements,
    output_elements,
    group_size,
    group_name,
    group_ranks,
  };
  static constexpr std::array<std::string_view, 17> argument_keys{
      "Input Dims",         "Input type",     "Concrete Inputs", "correlation",
      "External id",        "external id",    "device",          "stream",
      "Sequence number",    "bytes",          "Collective name", "dtype",
      "In msg nelems",      "Out msg nelems", "Group size",      "Process Group Name",
      "Process Group Ranks"};
  static constexpr std::array<std::string_view, 2> metadata_keys{"deviceProperties",
                                                                 "distributedInfo"};

 public:
  using Kernel = OperatorKernel;
  using Call = OperatorCall;

  struct Options {
    std::string level = "operator";
    bool spans = false;
    std::optional<std::string> step;
    void declare(auto& option) {
      option("level", level,
             "`operator` gives one record for an operation and the wrappers around it; `self` "
             "gives one for each event, as PyTorch's own table counts them, and no shapes")
          .choices({"operator", "self"});
      option("spans", spans, model::spans_help);
      option("step", step, model::step_help);
    }
  };

  static constexpr trace::Keys keys{argument_keys, metadata_keys};

  explicit Profile(const Options& options);

  trace::Threads& threads() { return events_.threads; }

  void add(const trace::Event& event, OperatorRecords& records);
  void add_metadata(std::string_view key, const trace::Json& value);
  void emit(const trace::Ending& ending, OperatorRecords& records);

 private:
  void add_host_event(const trace::Event& event, Role role);
  void add_device_event(const trace::Event& event, bool is_copy);
  void add_other_event(const trace::Event& event, OperatorRecords& records);
  Id operator_of(std::string_view name, Role role);
  Id signature_of(const trace::Event& event, Role role);
  Id kernel_of(const trace::Event& event, bool is_copy);
  void check_step_pattern(const Timeline& trace) const;
  static CollectiveMetadata collective_metadata(const trace::Event& event);
  static std::int64_t external_id_of(const trace::Event& event);

  Granularity granularity_;
  std::optional<timeline::StepPattern> step_pattern_;
  Events events_;
  bool lacks_values_ = false;
  bool is_started_ = false;
  std::set<std::string, std::less<>> unknown_device_categories_;
};

}  // namespace perfhost::pytorch
