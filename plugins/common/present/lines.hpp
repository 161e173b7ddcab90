// A line of text for each record, in which what belongs to a kernel is rendered only once.
#pragma once

#include <algorithm>
#include <cstddef>
#include <perfhost/batch.hpp>
#include <string>
#include <vector>

namespace perfhost::present {

/// A line is each cell's `lead` and value in turn, and then `end`.
struct LineLayout {
  struct Cell {
    std::string lead;
    std::size_t column = 0;
  };

  std::vector<Cell> cells;
  std::string end;
};

/// The lines of one batch. Most of a line is runs of kernel columns, which are kept as finished
/// text; only the measurements between them are rendered for each record.
/// `Render` is `void(std::string&, const Value&)`, and appends.
template <class Render>
class Lines {
 public:
  /// The batch must outlive this.
  Lines(const LineLayout& layout, const Batch& batch, Render render)
      : batch_(batch), render_(render) {
    for (const LineLayout::Cell& cell : layout.cells) {
      if (varies(cell.column)) measurements_.push_back(&batch.column(cell.column));
    }
    for (std::size_t kernel = 0; kernel < std::max<std::size_t>(batch.kernels(), 1); ++kernel) {
      add_runs(layout, kernel);
    }
  }

  void append(std::string& out, std::size_t row) const {
    std::size_t run = batch_.is_flat() ? 0 : batch_.key(row) * (measurements_.size() + 1);
    for (const Column* column : measurements_) {
      append_run(out, run++);
      render_(out, column->value(row));
    }
    append_run(out, run);
  }

 private:
  bool varies(std::size_t column) const {
    return batch_.table(column) == Table::calls && !batch_.column(column).is_absent();
  }

  void add_runs(const LineLayout& layout, std::size_t kernel) {
    for (const LineLayout::Cell& cell : layout.cells) {
      runs_ += cell.lead;
      if (varies(cell.column)) {
        borders_.push_back(runs_.size());
      } else {
        render_(runs_, batch_.column(cell.column).value(kernel));
      }
    }
    runs_ += layout.end;
    borders_.push_back(runs_.size());
  }

  void append_run(std::string& out, std::size_t run) const {
    out.append(runs_.data() + borders_[run], borders_[run + 1] - borders_[run]);
  }

  const Batch& batch_;
  Render render_;
  std::vector<const Column*> measurements_;
  std::string runs_;  // for each kernel, one more than there are measurements
  std::vector<std::size_t> borders_{0};
};

}  // namespace perfhost::present
