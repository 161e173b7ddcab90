#include "plan.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>

#include "common/base/text.hpp"

namespace perfhost::html {
namespace {

/// The columns of a kind, as for the option `columns`.
struct Kind {
  std::string_view name;
  std::string_view columns;
};

/// They tell which rows of different sections are the same kernel.
constexpr std::string_view identity = "scope? op? name? shape? impl? direction? dtype? kernel_id?";

constexpr std::string_view of_inputs =
    "source? library? library_version? engine? device_name? isa? threads? iterations? calls? "
    "total_ms? wall_ms? coverage_pct?";

constexpr Kind kinds[]{
    {"table", "total_ms? delta_ms?"},
    {"kernels", "total_ms?"},
    {"bars", "share_pct? verdict?"},
    {"findings",
     "rule ms_at_stake evidence advice share_pct? source? line? positions? shapes? step_gain_ms? "
     "rank? kernel_ids?"},
    {"roofline",
     "intensity gflops peak_gflops peak_gbps efficiency_pct? bound? total_ms? time_ms? min_ms? "
     "calls? short_shape?"},
    {"timeline", "time_ms start_ms? calls? source? iteration? iterations? position?"},
    {"overview", of_inputs},
    {"headline", of_inputs},
    {"steps",
     "step step_ms compute_ms exposed_comm_ms exposed_copy_ms idle_ms phase? rank? source? "
     "answer?"},
    {"spans", "part lane depth start_ms time_ms step? left_out? rank? source?"},
    {"modules", "total_ms module_path?"},
    {"whatif", "steps? scenario step_ms predicted_ms gain_pct predicted_low_ms? rank? source?"},
    {"verdict",
     "op before_ms after_ms delta_ms ratio verdict remark? before_step_ms? after_step_ms? "
     "step_change_pct? moved? before_source? after_source?"},
    {"trend", "run source total_ms step_ms change_pct is_change_point cause level_ms answer?"},
};

[[noreturn]] void refuse(const std::string& message) { throw OptionError("sections", message); }

const Kind& kind_named(std::string_view name) {
  const auto* kind = std::ranges::find(kinds, name, &Kind::name);
  if (kind != std::end(kinds)) return *kind;
  std::string known;
  for (const Kind& other : kinds) append_item(known, ", ", other.name);
  refuse(fmt::format("{} is no kind of section; the kinds are {}", in_quotes(name), known));
}

std::size_t input_named(std::string_view id, const Binder& binder) {
  std::string known;
  for (std::size_t input = 0; input < binder.input_count(); ++input) {
    if (binder.input_name(input) == id) return input;
    append_item(known, ", ", binder.input_name(input));
  }
  refuse(fmt::format("{} is not among the inputs ({}); add it to from", in_quotes(id), known));
}

void choose(Plan& plan, std::vector<std::string> names, const Binder& binder, const char* option) {
  if (!names.empty() || plan.is_table()) {
    plan.columns = present::choose_columns(binder, names, plan.input, option);
    plan.named = plan.columns.size();
    names.clear();
    for (const auto& column : plan.columns) names.push_back(column.field.name);
  }
  for (const std::string_view list : {kind_named(plan.kind).columns, identity}) {
    for (const std::string_view name : words(list)) names.emplace_back(name);
  }
  plan.columns = present::choose_columns(binder, names, plan.input, option);
}

Plan plan_section(std::string_view text, const std::vector<std::string>& columns,
                  const Binder& binder) {
  const auto [heading, call] = cut_last(text, '=');
  auto [kind, arguments] = cut(trim(call), '(');
  if (!arguments.ends_with(')')) {
    refuse(
        fmt::format("{} is not of the form 'Heading = kind(input, column, ...)'", in_quotes(text)));
  }
  arguments.remove_suffix(1);
  std::vector<std::string> names;
  for (const std::string_view name : split(arguments, ',')) names.emplace_back(trim(name));

  Plan plan{std::string(trim(heading)), std::string(kind_named(cut(trim(kind), '?').before).name),
            input_named(names.front(), binder)};
  names.erase(names.begin());
  plan.is_optional = trim(kind).ends_with('?');
  if (names.empty() && plan.is_table()) names = columns;
  choose(plan, names, binder, "sections");
  if (plan.kind == "bars" && (plan.named == 0 || !is_number(plan.columns.front().field.type))) {
    refuse(fmt::format("{} needs a column of numbers first, as in bars(input, total_ms, op)",
                       in_quotes(text)));
  }
  return plan;
}

}  // namespace

std::vector<Plan> plan_sections(const std::vector<std::string>& sections,
                                const std::vector<std::string>& columns, const Binder& binder) {
  std::vector<Plan> plans;
  for (const std::string& text : sections) {
    try {
      plans.push_back(plan_section(text, columns, binder));
    } catch (const OptionError& fault) {
      binder.error(fault.what(), "sections");
    }
  }
  for (std::size_t input = 0; sections.empty() && input < binder.input_count(); ++input) {
    choose(plans.emplace_back(Plan{binder.input_name(input), "table", input}), columns, binder,
           "columns");
  }
  for (Plan& plan : plans) {
    plan.without_totals =
        plan.kind != "verdict" && std::ranges::any_of(plans, [&](const Plan& other) {
          return other.kind == "verdict" && other.input == plan.input;
        });
  }
  return plans;
}

}  // namespace perfhost::html
