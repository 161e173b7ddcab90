// A stateful transform that passes its input through, and numbers the records by falling time.
#include <algorithm>
#include <perfhost/transform.hpp>

class Ranking {
 public:
  static constexpr perfhost::About about{"ranking", "Ranks records by their time"};

  struct Out {
    std::string rank;
    void declare(auto& column) { column("rank", rank, "#1 is the slowest"); }
  };

  explicit Ranking(perfhost::Binder& binder)
      : stage_(binder.stage()), times_(binder.reader<Time>()) {
    const perfhost::Schema input = binder.pass_through();
    rank_ = binder.add<Out>();
    const std::size_t op = *perfhost::find_column(input, "op");
    copy_ = binder.add_from({"op_copy", input[op].type, input[op].fold, input[op].help}, op);
    op_ = op;
    if (binder.added().size() != input.size() + 2) binder.error("columns were lost");
  }

  void consume(const perfhost::Batch& batch) {
    untimed_ += times_.for_each(batch, [&](const Time& time) { all_.push_back(time.time_ms); });
    batches_.push_back(batch);
  }

  void finish() {
    for (std::size_t done = 0; done < batches_.size(); ++done) {
      perfhost::Batch batch = batches_[done];
      const perfhost::Reader<Time>::Rows rows = times_.rows(batch);
      perfhost::Writer<Out> ranks;
      ranks.reserve(batch.rows());
      if (!stage_.is_wanted(rank_)) ranks.skip_column(0);
      for (std::size_t row = 0; row < batch.rows(); ++row) {
        Time time;
        rows.read(row, time) ? ranks.add(rank_of(time)) : ranks.add_nulls();
      }
      ranks.finish_into(batch, rank_, perfhost::Table::calls);
      batch.set(copy_, batch.column(op_), batch.table(op_));
      stage_.emit(batch);
      stage_.progress(done + 1, batches_.size());
    }
    if (untimed_ > 0) stage_.warn("some records have no time", "untimed");
  }

 private:
  struct Time {
    double time_ms = 0;
    void declare(auto& column) { column("time_ms", time_ms); }
  };

  Out rank_of(const Time& time) const {
    const auto slower = std::ranges::count_if(all_, [&](double ms) { return ms > time.time_ms; });
    return {'#' + std::to_string(slower + 1)};
  }

  perfhost::Stage& stage_;
  perfhost::Reader<Time> times_;
  std::size_t rank_ = 0;
  std::size_t copy_ = 0;
  std::size_t op_ = 0;
  std::size_t untimed_ = 0;
  std::vector<double> all_;
  std::vector<perfhost::Batch> batches_;
};

PERFHOST_TRANSFORM(Ranking)
