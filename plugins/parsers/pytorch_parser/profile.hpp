// Gathers the events of one trace.
#pragma once

#include <array>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "common/formats/chrome_trace/parser.hpp"
#include "events.hpp"
#include "records.hpp"
#include "setup.hpp"

namespace perfhost::pytorch {

class Profile {
  enum Argument : std::uint8_t {
    correlation,
    external_id,
    old_external_id,
    sequence,
    dims,  // the first that is no counter
    types,
    values,
    device,
    stream,
    bytes,
    collective_name,
    collective_type,
    input_elements,
    output_elements,
    group_size,
    group_name,
    group_ranks,
    strides,
    launched_kernel,
  };
  static constexpr std::array<std::string_view, 19> argument_keys{"correlation",
                                                                  "External id",
                                                                  "external id",
                                                                  "Sequence number",
                                                                  "Input Dims",
                                                                  "Input type",
                                                                  "Concrete Inputs",
                                                                  "device",
                                                                  "stream",
                                                                  "bytes",
                                                                  "Collective name",
                                                                  "dtype",
                                                                  "In msg nelems",
                                                                  "Out msg nelems",
                                                                  "Group size",
                                                                  "Process Group Name",
                                                                  "Process Group Ranks",
                                                                  "Input Strides",
                                                                  "kernel"};
  static constexpr std::array<std::string_view, 2> metadata_keys{"deviceProperties",
                                                                 "distributedInfo"};

 public:
  using Kernel = OperatorKernel;
  using Call = OperatorCall;

  using Options = pytorch::Options;
  using Setup = pytorch::Setup;

  static constexpr trace::Keys keys{argument_keys, metadata_keys, dims};

  /// `setup` must outlive it.
  explicit Profile(const Setup& setup);

  trace::Threads& threads() { return events_.threads; }

  void add(const trace::Event& event, OperatorRecords& records);
  void add_metadata(std::string_view key, const trace::Json& value);
  void emit(const trace::Ending& ending, OperatorRecords& records);

  /// In place of add() and emit(), for the trace of a capture.
  void add_captured(const trace::Event& event);
  Events release() && { return std::move(events_); }

 private:
  /// What all events with one digest are.
  struct Kind {
    Id signature = no_id;  ///< of an event on the host
    Id kernel = no_id;     ///< of one on a device
    Id lane = 0;           ///< among Events::host; on a device, the stream
    std::string_view skip_reason;
  };

  Kind kind_of(const trace::Event& event);
  Kind on_host(const trace::Event& event, Role role);
  Kind on_device(const trace::Event& event, bool is_copy);
  Kind of_other_category(const trace::Event& event);
  void add_host_event(const trace::Event& event, const Kind& kind);
  Id operator_of(std::string_view name, Role role);
  Id signature_of(const trace::Event& event, Role role);
  Signature describe(const Operator& op, const Arguments::Texts& texts);
  Id kernel_of(const trace::Event& event, bool is_copy);
  void check_step_pattern(const Timeline& trace) const;
  static CollectiveMetadata collective_metadata(const trace::Event& event);
  static std::int64_t external_id_of(const trace::Event& event);

  const Setup& setup_;
  Granularity granularity_;
  std::optional<timeline::StepPattern> step_pattern_;
  Events events_;
  DigestIndex digests_;
  std::vector<Kind> kinds_;  // by digest
  std::uint32_t host_events_ = 0;
  bool lacks_values_ = false;
  bool is_started_ = false;
  std::set<std::string, std::less<>> unknown_device_categories_;
};

}  // namespace perfhost::pytorch
