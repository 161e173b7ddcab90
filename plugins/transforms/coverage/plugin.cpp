#include <fmt/core.h>

#include <perfhost/model/operations.hpp>
#include <perfhost/transform.hpp>

#include "common/base/lenient_reader.hpp"
#include "common/base/scopes.hpp"
#include "common/present/shares.hpp"

namespace perfhost::coverage {

struct Timed {
  std::optional<std::string_view> event, scope, op, name, native_op, category;
  std::optional<double> time_ms, calls, flops, bytes, ideal_ms;

  void declare(auto& column) {
    column("event", event);
    column("scope", scope);
    column("op", op);
    column("name", name);
    column("native_op", native_op);
    column("category", category);
    column("time_ms", time_ms);
    column("calls", calls);
    column("flops", flops);
    column("bytes", bytes);
    column("ideal_ms", ideal_ms);
  }
};

class Coverage {
 public:
  static constexpr About about{"coverage", "Says what share of the time the rates cover", R"(
Passes its records on. If some of the time has no efficiency, a note gives the share that has one
and the heaviest operators that do not. Where nothing has one, the note is about `flops` and `bytes`.

Communication, waiting and the host's side of a trace with devices are never rated, and are left out
of the whole.)"};

  explicit Coverage(Binder& binder)
      : stage_(binder.stage()), reader_(lenient_reader<Timed>(binder)) {
    binder.pass_through();
  }

  void consume(const Batch& batch) {
    reader_.for_each(batch, [&](const Timed& row) { add(row); });
    stage_.emit(batch);
  }

  void finish() {
    const bool is_rated = unrated_.total_ms() < total_ms_;
    const present::Shares& left_out = is_rated ? unrated_ : uncounted_;
    const double covered_pct = 100 * (1 - (left_out.total_ms() / total_ms_));
    if (total_ms_ <= 0 || covered_pct >= 99.95) return;
    const std::string heaviest = left_out.heaviest(total_ms_);
    stage_.note(fmt::format("{} {:.{}f}% of the {}time{}{}{}",
                            is_rated ? "efficiencies cover" : "flops and bytes cover", covered_pct,
                            int{covered_pct < 9.5 || covered_pct > 99},
                            has_device_ ? "device's " : "",
                            communicates_ ? ", communication aside" : "",
                            heaviest.empty() ? "" : "; the heaviest without are ", heaviest));
  }

 private:
  void add(const Timed& row) {
    const ScopeParts scope = split_scope(row.scope.value_or(""));
    const auto category = model::category_named(row.category.value_or(""));
    if (row.event.value_or("exec") != "exec" || scope.is_host || !row.time_ms ||
        category == model::Category::wait)
      return;
    if (category == model::Category::communication) {
      communicates_ = true;
      return;
    }
    const double ms = *row.time_ms * row.calls.value_or(1);
    total_ms_ += ms;
    has_device_ |= scope.is_device;
    if (row.ideal_ms) return;
    const std::string label =
        present::operator_label(row.op.value_or(""), row.name.value_or(""),
                                row.native_op.value_or(""), row.category.value_or(""));
    unrated_.add(label, ms);
    if (!row.flops && !row.bytes) uncounted_.add(label, ms);
  }

  Stage& stage_;
  Reader<Timed> reader_;
  double total_ms_ = 0;
  present::Shares unrated_, uncounted_;
  bool has_device_ = false;
  bool communicates_ = false;
};

}  // namespace perfhost::coverage

PERFHOST_TRANSFORM(perfhost::coverage::Coverage)
