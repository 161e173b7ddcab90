// Reads the trace.json that JAX writes beside an xplane. It has the same events, and no HLO.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "common/formats/chrome_trace/reader.hpp"
#include "profile.hpp"

namespace perfhost::xla {

bool is_trace_json(std::string_view head);

class TraceJson : private trace::Listener {
 public:
  /// `profile` must outlive it.
  explicit TraceJson(Profile& profile) : profile_(profile), reader_(keys, *this) {}

  void read(std::string_view piece, XlaRecords& records);
  void finish(XlaRecords& records);

 private:
  static constexpr trace::Keys keys{stat_names, {}};

  void event(const trace::Event& given) override;
  void thread_name(std::string_view process, std::string_view thread,
                   std::string_view name) override;
  void marker() override { records_->skip("event without a duration"); }
  void invalid(std::int64_t line, const char* reason) override;
  void metadata(std::string_view /*key*/, std::string_view /*json*/) override {}
  void end(bool is_cut) override;

  Id track_of(std::string_view process, std::string_view thread);

  Profile& profile_;
  trace::Reader reader_;
  XlaRecords* records_ = nullptr;                             // of the call in progress
  std::map<std::string, std::int64_t, std::less<>> devices_;  // by process
  Interner<std::string> names_;                               // by process and thread
  Interner<Id> tracks_;                                       // likewise
  std::int64_t events_ = 0;
};

}  // namespace perfhost::xla
