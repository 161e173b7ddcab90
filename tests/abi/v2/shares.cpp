// What release 2 added to a stateful stage: roles, packs, side files and tasks. It gives one
// record, with the sum of the times over the number in the file `whole`.
#include <fstream>
#include <numeric>
#include <perfhost/role.hpp>
#include <perfhost/tasks.hpp>
#include <perfhost/transform.hpp>

class Shares {
 public:
  static constexpr perfhost::About about{"shares", "Gives the records' share of a whole"};

  struct Options {
    perfhost::Path whole;
    void declare(auto& option) { option("whole", whole, "a file with a time").required(); }
  };

  Shares(const Options& /*options*/, perfhost::Binder& binder)
      : stage_(binder.stage()),
        time_(binder.read("time_ms")),
        has_packs_(!binder.pack_directories().empty()),
        op_is_of_kernel_(binder.role(perfhost::find_column(binder.schema(), "op").value_or(0)) ==
                         perfhost::ColumnRole::kernel) {
    std::ifstream(binder.file_named_by("whole")) >> whole_ms_;
    binder.add({"share", perfhost::Type::real}, perfhost::ColumnRole::other);
  }

  void consume(const perfhost::Batch& batch) { batches_.push_back(batch); }

  void finish() {
    std::vector<double> sums(batches_.size());
    stage_.tasks().for_each(sums.size(), [&](std::size_t i) {
      for (std::size_t row = 0; row < batches_[i].rows(); ++row)
        sums[i] += batches_[i][time_].real(row);
    });
    double sum = 0;
    perfhost::Task task(stage_.tasks(), [&] { sum = std::reduce(sums.begin(), sums.end()); });
    task.wait();
    perfhost::ColumnBuilder share(perfhost::Type::real);
    share.append_real(has_packs_ && op_is_of_kernel_ ? sum / whole_ms_ : -1);
    stage_.emit(perfhost::Batch(1, {share.finish()}));
  }

 private:
  perfhost::Stage& stage_;
  std::size_t time_;
  bool has_packs_;
  bool op_is_of_kernel_;
  double whole_ms_ = 0;
  std::vector<perfhost::Batch> batches_;
};

PERFHOST_TRANSFORM(Shares)
