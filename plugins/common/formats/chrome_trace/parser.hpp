// The serial parser that a profiler's trace needs. `Profile` gathers one trace, and has:
//   Options, Setup, Kernel and Call, as a parser does, and a constructor that takes the Setup
//   static constexpr Keys keys;
//   void add(const Event&, Records&);
//   void add_metadata(std::string_view key, const Json&);     if the keys name any
//   Threads& threads();
//   void emit(const Ending&, Records&);
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <cstring>
#include <optional>
#include <perfhost/records.hpp>
#include <string>
#include <string_view>
#include <utility>

#include "common/formats/chrome_trace/json.hpp"
#include "common/formats/chrome_trace/reader.hpp"
#include "common/formats/chrome_trace/threads.hpp"
#include "common/timeline/intervals.hpp"

namespace perfhost::trace {

struct Ending {
  bool is_cut = false;
  std::int64_t number = 1;          ///< of the trace within its input
  std::int64_t earlier_events = 0;  ///< of the input's traces before it

  /// The `span_id` of one of its spans, of which it has no more than events.
  std::optional<std::int64_t> span_id(std::size_t index) const {
    if (index == no_id) return std::nullopt;
    return earlier_events + static_cast<std::int64_t>(index) + 1;
  }

  /// Keeps a trace apart from those before it, whose threads and clocks are not its own.
  std::string scope(const std::string& part) const {
    if (number == 1) return part;
    return fmt::format("trace {}{}{}", number, part.empty() ? "" : "/", part);
  }
};

/// For score(): as contains(), but quick where the text is full of the part's first character.
inline bool holds(std::string_view text, std::string_view part) {
  return !text.empty() && memmem(text.data(), text.size(), part.data(), part.size()) != nullptr;
}

template <class Profile>
class TraceParser : private Listener {
 public:
  using Options = typename Profile::Options;
  using Setup = typename Profile::Setup;
  using Kernel = typename Profile::Kernel;
  using Call = typename Profile::Call;

  /// `setup` must outlive it.
  explicit TraceParser(const Setup& setup)
      : setup_(setup), profile_(setup), reader_(Profile::keys, *this) {}

  void bytes(std::string_view piece, Records<Kernel, Call>& records) {
    records_ = &records;
    reader_.read(piece, records.tasks());
  }

  void finish(Records<Kernel, Call>& records) {
    records_ = &records;
    reader_.finish();
    emit_if_ended();
    if (traces_ == 0) records.warn_at(0, "found no list of trace events");
  }

 private:
  void event(const Event& event) override {
    emit_if_ended();
    ++events_;
    profile_->add(event, *records_);
  }

  void thread_name(std::string_view process, std::string_view thread,
                   std::string_view name) override {
    emit_if_ended();
    profile_->threads().set_name(process, thread, name);
  }

  void marker() override { records_->skip("event without a duration"); }

  void invalid(std::int64_t line, const char* reason) override {
    records_->malformed(reason, "the event that starts here is left out", line);
  }

  void metadata([[maybe_unused]] std::string_view key,
                [[maybe_unused]] std::string_view json) override {
    emit_if_ended();
    if constexpr (!Profile::keys.metadata.empty()) profile_->add_metadata(key, parse_json(json));
  }

  void end(bool is_cut) override {
    emit_if_ended();
    if (is_cut) {
      records_->warn_at(0, "the trace is cut short within its list of events, so time is missing");
    }
    ending_ = {is_cut, ++traces_, std::exchange(earlier_events_, events_)};
  }

  /// As late as can be: from finish(), later stages take each batch while the next is made.
  void emit_if_ended() {
    if (!ending_) return;
    const Ending ending = *std::exchange(ending_, std::nullopt);
    profile_->emit(ending, *records_);
    profile_.emplace(setup_);
  }

  const Setup& setup_;
  std::optional<Profile> profile_;
  std::optional<Ending> ending_;  // of the profile, until it is emitted
  Reader reader_;
  Records<Kernel, Call>* records_ = nullptr;  // of the call in progress
  std::int64_t traces_ = 0;
  std::int64_t events_ = 0;
  std::int64_t earlier_events_ = 0;
};

}  // namespace perfhost::trace
