#include "launches.hpp"

#include <algorithm>
#include <perfhost/error.hpp>
#include <perfhost/number.hpp>

#include "common/base/numbers.hpp"
#include "common/base/text.hpp"

namespace perfhost::ncu {
namespace {

using cells::cell_at;

/// `64x4x1` for `(64, 4, 1)`.
std::string dims_of(std::string_view sizes) {
  std::vector<std::string_view> found;
  for (const std::string_view size : split(cut(cut(sizes, '(').after, ')').before, ','))
    found.push_back(trim(size));
  return join_nonempty(found, "x");
}

std::string grid_of(std::string_view grid, std::string_view block) {
  return join_nonempty({dims_of(grid), dims_of(block)}, ":");
}

std::int64_t calls_in(std::string_view text) {
  const auto calls = read_localised(text, Whole::yes);
  if (!(calls >= 1 && calls < 1e15))
    throw Malformed("bad count", in_quotes(text) + " is no number of invocations");
  return static_cast<std::int64_t>(*calls);
}

bool is_csv_header(std::string_view line) {
  return contains(line, "Kernel Name") && contains(line, "Process Name") &&
         contains(line, "Process ID");
}

/// `NAME (grid)x(block), Context 1, Stream 7, Device 0, CC 8.6`. Old versions have a date in place
/// of the grid, and a summary has `Invocations 4` in place of the context and stream.
bool is_launch_title(std::string_view line) {
  return (contains(line, ", Context ") && contains(line, ", Stream ")) ||
         (contains(line, ", Invocations ") && contains(line, ")"));
}

/// Takes `, LABEL value` off the title, wherever it stands.
std::string take(std::string& title, const std::string& label) {
  const std::size_t at = title.rfind(", " + label + ' ');
  if (at == std::string::npos) return {};
  const std::size_t start = at + label.size() + 3;
  const std::size_t end = std::min(title.find(", ", start), title.size());
  std::string value = title.substr(start, end - start);
  title.erase(at, end - at);
  return value;
}

Launch launch_titled(std::string title) {
  Launch launch{.capability = take(title, "CC"),
                .device = to_int(take(title, "Device")).value_or(0),
                .stream = to_int(take(title, "Stream"))};
  take(title, "Context");
  if (const std::string calls = take(title, "Invocations"); !calls.empty())
    launch.calls = calls_in(calls);
  if (const std::size_t cross = title.rfind(")x("); cross != std::string::npos) {
    const std::size_t start = std::min(title.rfind('(', cross), cross);
    launch.grid = grid_of(title.substr(start), title.substr(cross));
    title.resize(start);
  } else if (const auto [name, date] = cut_last(title, ',');
             std::ranges::count(date, ':') == 2 && std::ranges::count(date, '-') == 2) {
    title.resize(name.size());
  }
  launch.name = trim(title);
  return launch;
}

void add_range(Launch& launch, std::string_view metric, std::string_view unit,
               std::string_view least, std::string_view most) {
  if (metric != "Duration" && metric != "gpu__time_duration.sum") return;
  launch.min_seconds = value_of(metric, unit, least);
  launch.max_seconds = value_of(metric, unit, most);
}

}  // namespace

bool opens_report(std::string_view line) { return is_csv_header(line) || is_launch_title(line); }

void Launches::line(std::string_view text, gpu::GpuRecords& records) {
  if (is_csv_header(text)) {
    open_csv(text);
    return records.skip("header");
  }
  if (headings_ && read_csv(text, records)) return;
  if (read_text(text, records.line())) return records.skip("metrics");
  text.starts_with("==") ? records.skip("progress") : records.foreign(text);
}

void Launches::open_csv(std::string_view text) {
  separator_ = {cells::separator_of(text, ",;\t").mark};
  headings_.emplace(cells::split(text, separator_));
  units_.reset();
  by_identity_.clear();
  is_in_launch_ = false;
}

Launch& Launches::launch_at(Cells cells, std::int64_t line) {
  const auto cell = [&](std::string_view key) { return cell_at(cells, headings_->find({key})); };
  const std::string identity = join({cell("id"), cell("processid"), cell("device"),
                                     cell("gridsize"), cell("blocksize"), cell("kernelname")},
                                    "\n");
  if (const auto known = by_identity_.find(identity); known != by_identity_.end())
    return launches_[known->second];
  Launch launch{cell("kernelname"),
                grid_of(cell("gridsize"), cell("blocksize")),
                cell("cc"),
                to_int(cell("device")).value_or(0),
                to_int(cell("stream")),
                headings_->has({"invocations"}) ? calls_in(cell("invocations")) : 1,
                line};
  std::ranges::replace(launch.capability, ',', '.');
  by_identity_[identity] = launches_.size();
  return launches_.emplace_back(std::move(launch));
}

bool Launches::read_csv(std::string_view text, gpu::GpuRecords& records) {
  const std::vector<std::string_view> cells = cells::split(text, separator_);
  const auto cell = [&](std::string_view key) { return cell_at(cells, headings_->find({key})); };
  const bool is_long = headings_->has({"metricname"});
  if (!to_int(cell("processid"))) {
    if (is_long || units_ || cells.size() < 4 || !cell("kernelname").empty()) return false;
    units_.emplace();
    for (std::size_t column = 0; column < cells.size(); ++column)
      units_->push_back(cell_at(cells, column));
    records.skip("header");
    return true;
  }
  if (cell("kernelname").empty()) throw Malformed("short row");
  if (!is_long && !units_)
    throw Malformed("no units",
                    "the row of units under the headings is missing; print the report again");
  Launch& launch = launch_at(cells, records.line());
  if (is_long) {
    launch.metrics.add(cell("metricname"), cell("metricunit"),
                       cell_at(cells, headings_->find({"metricvalue", "average"})));
    if (headings_->has({"minimum"}))
      add_range(launch, cell("metricname"), cell("metricunit"), cell("minimum"), cell("maximum"));
  }
  for (std::size_t column = 0; !is_long && column < headings_->size(); ++column) {
    if (is_needed(headings_->text(column)))
      launch.metrics.add(headings_->text(column), column < units_->size() ? (*units_)[column] : "",
                         cell_at(cells, column));
  }
  if (launch.line != records.line()) records.skip("metrics");
  return true;
}

bool Launches::read_text(std::string_view text, std::int64_t line) {
  if (is_launch_title(text)) {
    launches_.push_back(launch_titled(std::string(trim(text))));
    launches_.back().line = line;
    is_summary_ = contains(text, ", Invocations ");
    headings_.reset();
    return is_in_launch_ = true;
  }
  if (!is_in_launch_ || text.starts_with("==")) return false;
  // A needed metric's name is one word. Its unit may be missing.
  const std::vector<std::string_view> cells = words(text);
  const std::size_t values = is_summary_ ? 3 : 1;
  if (cells.size() <= values || !is_needed(cells[0])) return true;
  Launch& launch = launches_.back();
  if (cells[0].ends_with("display_name")) {
    launch.metrics.add(cells[0], "",
                       cells::text_of(std::span(cells).subspan(1, (cells.size() - 1) / values)));
  } else if (cells.size() <= values + 2) {
    const std::string_view unit = cells.size() == values + 2 ? cells[1] : "";
    launch.metrics.add(cells[0], unit, cells.back());
    if (is_summary_)
      add_range(launch, cells[0], unit, cells[cells.size() - 3], cells[cells.size() - 2]);
  }
  return true;
}

}  // namespace perfhost::ncu
