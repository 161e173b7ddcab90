// Gathers the events of one trace.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "common/formats/chrome_trace/parser.hpp"
#include "events.hpp"
#include "report.hpp"

namespace perfhost::pytorch {

class Profile {
  enum Argument { dims, types, values, correlation, external_id, old_external_id, device, stream };
  static constexpr std::array<std::string_view, 8> argument_keys{
      "Input Dims",  "Input type",  "Concrete Inputs", "correlation",
      "External id", "external id", "device",          "stream"};
  static constexpr std::array<std::string_view, 2> metadata_keys{"deviceProperties",
                                                                 "distributedInfo"};

 public:
  using Kernel = OperatorKernel;
  using Call = OperatorCall;

  struct Options {
    std::string level = "operator";
    bool spans = false;
    void declare(auto& option) {
      option("level", level,
             "`operator` gives one record for an operation and the wrappers around it; `self` "
             "gives one for each event, as PyTorch's own table counts them, and no shapes")
          .choices({"operator", "self"});
      option("spans", spans, model::spans_help);
    }
  };

  static constexpr trace::Keys keys{argument_keys, metadata_keys};

  explicit Profile(const Options& options)
      : granularity_{options.level == "operator", options.spans} {}

  trace::Threads& threads() { return events_.threads; }

  void add(const trace::Event& event, OperatorRecords& records);
  void add_metadata(std::string_view key, const trace::Json& value);
  void emit(const trace::Ending& ending, OperatorRecords& records);

 private:
  void add_host_event(const trace::Event& event, Role role);
  void add_device_event(const trace::Event& event);
  Id signature_of(const trace::Event& event, Role role);
  static std::int64_t external_id_of(const trace::Event& event);

  Granularity granularity_;
  Events events_;
  bool lacks_values_ = false;
};

}  // namespace perfhost::pytorch
