// The serial parser that a profiler's trace needs. `Profile` gathers one trace, and has:
//   Options, Kernel and Call, as a parser does, and a constructor that takes the Options
//   static constexpr Keys keys;
//   void add(const Event&, Records&);
//   void add_metadata(std::string_view key, const Json&);     if the keys name any
//   void emit(const Ending&, Records&);
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <perfhost/records.hpp>
#include <string>
#include <string_view>
#include <utility>

#include "common/formats/chrome_trace/json.hpp"
#include "common/formats/chrome_trace/reader.hpp"

namespace perfhost::trace {

struct Ending {
  bool is_cut = false;
  std::int64_t number = 1;  ///< of the trace within its input

  /// Keeps a trace apart from those before it, whose threads and clocks are not its own.
  std::string scope(const std::string& part) const {
    if (number == 1) return part;
    return "trace " + std::to_string(number) + (part.empty() ? "" : '/' + part);
  }
};

inline double to_ms(auto ns) { return static_cast<double>(ns) / 1e6; }

/// For score(): as contains(), but quick where the text is full of the part's first character.
inline bool holds(std::string_view text, std::string_view part) {
  return !text.empty() && memmem(text.data(), text.size(), part.data(), part.size()) != nullptr;
}

template <class Profile>
class Parser : private Listener {
 public:
  using Options = typename Profile::Options;
  using Kernel = typename Profile::Kernel;
  using Call = typename Profile::Call;

  explicit Parser(Options options)
      : options_(std::move(options)), profile_(options_), reader_(Profile::keys, *this) {}

  void bytes(std::string_view piece, Records<Kernel, Call>& records) {
    records_ = &records;
    reader_.read(piece);
  }

  void finish(Records<Kernel, Call>& records) {
    records_ = &records;
    reader_.finish();
    if (traces_ == 0) records.warn_at(0, "found no list of trace events");
  }

 private:
  void event(const Event& event) override { profile_->add(event, *records_); }

  void marker() override { records_->skip("event without a duration"); }

  void invalid(std::int64_t line, const char* reason) override {
    records_->malformed(reason, "the event that starts here is left out", line);
  }

  void metadata([[maybe_unused]] std::string_view key,
                [[maybe_unused]] std::string_view json) override {
    if constexpr (!Profile::keys.metadata.empty()) profile_->add_metadata(key, parse_json(json));
  }

  void end(bool is_cut) override {
    if (is_cut) {
      records_->warn_at(0, "the trace is cut short within its list of events, so time is missing");
    }
    profile_->emit({is_cut, ++traces_}, *records_);
    profile_.emplace(options_);
  }

  Options options_;
  std::optional<Profile> profile_;
  Reader reader_;
  Records<Kernel, Call>* records_ = nullptr;  // of the call in progress
  std::int64_t traces_ = 0;
};

}  // namespace perfhost::trace
