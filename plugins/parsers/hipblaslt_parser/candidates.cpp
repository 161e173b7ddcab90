#include "candidates.hpp"

namespace perfhost::rocm::hipblaslt {

void Candidates::read_header(std::string_view line) {
  const std::string_view prefix = line.substr(0, line.find("transA"));
  std::string_view number = cut_last(prefix, '[').after;
  const auto value = to_int(consume_while(number, is_digit));
  number_ = number.starts_with(']') ? value.value_or(0) : 0;
  last_row_is_best_ = false;
  // A `Winner:` whose row was lost must not make a winner of the next problem's first candidate.
  if (std::exchange(winner_has_header_, winner_follows_)) winner_follows_ = false;
}

void Candidates::add(BlasKernel kernel, const Call& call, BlasRecords& records) {
  const bool is_winner = std::exchange(winner_follows_, false);
  winner_has_header_ = false;
  const bool competes = best_ && !is_decided_ && (is_winner || number_ > last_number_) &&
                        best_->kernel.problem == kernel.problem &&
                        best_->kernel.src_dtype == kernel.src_dtype;
  if (competes) {
    records.skip("other candidate");
  } else {
    flush(records);
  }
  last_number_ = number_;
  is_decided_ = is_winner;
  last_row_is_best_ = !competes || is_winner || call.time_ms < best_->call.time_ms;
  if (last_row_is_best_) best_ = Result{std::move(kernel), call};
}

bool Candidates::read_solution(std::string_view line) {
  const auto [label, text] = cut(trim(line), ':');
  const bool is_index = label == "--Solution index";
  if (!is_index && label != "--Solution name" && label != "--kernel name") return false;
  if (!last_row_is_best_) return true;
  if (is_index) {
    best_->kernel.solution_index = to_int(trim(text));
  } else {
    best_->kernel.name = trim(text);
  }
  return true;
}

void Candidates::flush(BlasRecords& records) {
  if (best_) records.add(best_->kernel, best_->call);
  best_.reset();
  last_row_is_best_ = false;
}

}  // namespace perfhost::rocm::hipblaslt
