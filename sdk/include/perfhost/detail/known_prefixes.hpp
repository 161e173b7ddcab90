// What launchers, containers and CI put in front of each line of a program's output. The host
// serves these rules as perfhost.lines/1, so a plugin uses its own copy only where it has no such
// host.
#pragma once

#include <initializer_list>
#include <perfhost/origin.hpp>
#include <perfhost/text.hpp>
#include <string>
#include <string_view>

namespace perfhost::detail {

/// Consumes a match of `pattern`, in which 9 stands for one digit or more.
constexpr bool consume_pattern(std::string_view& text, std::string_view pattern) {
  std::string_view rest = text;
  for (const char c : pattern) {
    const bool matches =
        c == '9' ? !consume_while(rest, is_digit).empty() : consume(rest, std::string_view(&c, 1));
    if (!matches) return false;
  }
  text = rest;
  return true;
}

constexpr bool consume_any(std::string_view& text,
                           std::initializer_list<std::string_view> patterns) {
  for (const std::string_view pattern : patterns) {
    if (consume_pattern(text, pattern)) return true;
  }
  return false;
}

constexpr bool consume_gap(std::string_view& text) { return text.empty() || consume(text, " "); }

constexpr std::string_view consume_name(std::string_view& text) {
  return consume_while(
      text, [](char c) { return is_letter(c) || is_digit(c) || c == '-' || c == '_' || c == '.'; });
}

/// `Jan 01 10:00:00`
constexpr bool consume_day_and_time(std::string_view& text) {
  return consume_while(text, is_letter).size() == 3 && consume_any(text, {" 9 9:9:9", "  9 9:9:9"});
}

/// What one prefix says.
struct Tag {
  std::string_view role;  ///< such as "rank"; empty for a host or container
  std::string_view id;
  bool is_partial = false;
  bool is_repeated = false;
};

// Each of these matches one kind of prefix. On a mismatch the caller discards `text` and `tag`.

/// `host unit[123]: `, which journalctl and syslog put after either kind of clock.
constexpr void consume_unit(std::string_view& text, Tag& tag) {
  std::string_view rest = text;
  if (consume_name(rest).empty() || !consume(rest, " ") || consume_name(rest).empty() ||
      !consume_pattern(rest, "[9]:"))
    return;
  const std::string_view unit = text.substr(0, text.size() - rest.size() - 1);
  if (!consume_gap(rest)) return;
  tag.id = unit;
  text = rest;
}

/// docker logs -t, GitHub Actions, GitLab and Jenkins; Kubernetes' files add a stream and a flag.
constexpr bool clock_prefix(std::string_view& text, Tag& tag) {
  const bool bracketed = consume(text, "[");
  consume_any(text, {"9-9-9T", "9-9-9 "});
  if (!consume_pattern(text, "9:9:9")) return false;
  consume_any(text, {".9", ",9"});
  const bool has_offset = !consume(text, "Z") && consume_any(text, {"+9:9", "-9:9", "+9", "-9"});
  if ((bracketed && !consume(text, "]")) || !consume_gap(text)) return false;
  tag.is_partial = consume_any(text, {"stdout P ", "stderr P "});
  if (tag.is_partial ||
      consume_any(text, {"stdout F ", "stderr F ", "stdout F", "stderr F", "9O ", "9E "}))
    return true;
  if (has_offset) consume_unit(text, tag);
  return true;
}

/// journalctl, syslog and ts: `Jan 01 10:00:00 `.
constexpr bool journal_prefix(std::string_view& text, Tag& tag) {
  if (!consume_day_and_time(text) || !consume_gap(text)) return false;
  consume_unit(text, tag);
  return true;
}

/// Open MPI's and Horovod's clock, which a tag or the stream follows: `Thu Jan  2 03:04:05 2025`.
constexpr bool date_prefix(std::string_view& text, Tag& /*tag*/) {
  const bool bracketed = consume(text, "[");
  if (consume_while(text, is_letter).size() != 3 || !consume(text, " ") ||
      !consume_day_and_time(text) || !consume_pattern(text, bracketed ? " 9]" : " 9"))
    return false;
  return text.starts_with('[') ||
         consume_any(text, {"<stdout>: ", "<stderr>: ", "<stdout>:", "<stderr>:"});
}

/// docker build: `#12 3.456 `.
constexpr bool build_prefix(std::string_view& text, Tag& /*tag*/) {
  return consume_pattern(text, "#9 9.9") && consume_gap(text);
}

constexpr std::string_view consume_bracketed(std::string_view& text) {
  if (!consume(text, "[")) return {};
  const std::string_view inside = consume_while(text, [](char c) { return c != ']' && c != ' '; });
  return consume(text, "]") ? inside : std::string_view();
}

/// Open MPI: `[1,0]<stdout>:`, or in detail `[1,0][node01:4000]<stdout>: `.
constexpr bool stream_prefix(std::string_view& text, Tag& tag) {
  const std::string_view process = consume_bracketed(text);
  consume_bracketed(text);
  if (process.empty() || !consume_any(text, {"<stdout>:", "<stderr>:"})) return false;
  consume(text, " ");
  tag = {"rank", process.substr(process.rfind(',') + 1)};
  return true;
}

/// MPICH `[0] `, torchrun `[default0]:`, PyTorch `[rank0]:`, kubectl `[pod/name/app] `.
constexpr bool bracket_prefix(std::string_view& text, Tag& tag) {
  std::string_view inside = consume_bracketed(text);
  if (inside.starts_with("pod/")) {
    tag.id = inside;
    return consume_gap(text);
  }
  const auto role = consume_while(inside, [](char c) { return is_letter(c) || c == '_'; });
  tag = {role.empty() || role == "default" ? "rank" : role, consume_while(inside, is_digit)};
  if (tag.id.empty() || !inside.empty()) return false;
  if (role.empty()) return consume_gap(text);
  if (!consume(text, ":")) return false;
  consume(text, " ");
  return true;
}

/// srun --label: ` 3: `.
constexpr bool label_prefix(std::string_view& text, Tag& tag) {
  consume_while(text, [](char c) { return c == ' '; });
  tag = {"rank", consume_while(text, is_digit)};
  return !tag.id.empty() && consume(text, ":") && consume_gap(text);
}

/// docker compose: `web-1  | `. A line with more such bars is the row of a table.
constexpr bool compose_prefix(std::string_view& text, Tag& tag) {
  tag.id = consume_name(text);
  return !tag.id.empty() && is_letter(tag.id.front()) &&
         !consume_while(text, [](char c) { return c == ' '; }).empty() && consume(text, "|") &&
         consume_gap(text) && !contains(text, " | ");
}

/// pdsh, and so DeepSpeed: `node01: `. Most plain words are no hosts, nor are a graph's parts.
constexpr bool host_prefix(std::string_view& text, Tag& tag) {
  tag.id = consume_name(text);
  const bool is_numbered = tag.id.find_first_of("0123456789") != std::string_view::npos;
  return (is_numbered || tag.id == "localhost" || tag.id == "master") &&
         !tag.id.starts_with("subgraph") && consume(text, ":") && consume_gap(text);
}

/// Ray and vLLM: `(Worker pid=123) `. The name may hold brackets.
constexpr bool worker_prefix(std::string_view& text, Tag& tag) {
  if (!consume(text, "(")) return false;
  int depth = 0;
  tag.id =
      consume_while(text, [&](char c) { return c == '(' ? ++depth > 0 : c != ')' || depth-- > 0; });
  if (!contains(tag.id, "pid=") || !consume(text, ")") || !consume_gap(text)) return false;
  const std::size_t remark = text.find(" [repeated ");
  tag.is_repeated = remark != std::string_view::npos && contains(text, "x across cluster]");
  if (tag.is_repeated) text = text.substr(0, remark);
  return true;
}

/// gh run view --log: the job and the step, each with a tab, before the clock.
constexpr bool step_prefix(std::string_view& text, Tag& tag) {
  const auto [job, rest] = cut(text, '\t');
  text = cut(rest, '\t').after;
  tag.id = job;
  return consume_pattern(text, "9-9-9T9:9:9.9Z") && consume_gap(text);
}

/// tqdm ends its bar with no newline: `train: 45%|###   | 9/20 [00:01<00:01, 7.10it/s]`.
constexpr bool bar_prefix(std::string_view& text, Tag& /*tag*/) {
  const auto [title, bar] = cut(text, '%');
  if (!bar.starts_with('|') || title.find_first_of(";\t") != std::string_view::npos) return false;
  if (contains(title, ",") && !contains(title, ": ")) return false;  // the cells of a row
  const auto [meter, rest] = cut(bar, ']');
  std::string_view elapsed = cut(meter, '[').after;
  text = rest;
  return consume_pattern(elapsed, "9:9") && !text.empty();
}

/// tqdm without a total: `train: 9it [00:01, 7.10it/s]`.
constexpr bool counter_prefix(std::string_view& text, Tag& /*tag*/) {
  const auto [title, rest] = cut(text, '[');
  std::string_view count = title.substr(title.rfind(':') + 1);
  auto [rates, after] = cut(rest, ']');
  consume(count, " ");
  text = after;
  return consume_pattern(count, "9it ") && count.empty() && consume_pattern(rates, "9:9") &&
         title.find_first_of(",;\t") == std::string_view::npos && !text.empty();
}

inline void add_tag(Origin& origin, const Tag& tag) {
  origin.is_partial = origin.is_partial || tag.is_partial;
  origin.is_repeated = origin.is_repeated || tag.is_repeated;
  ++origin.prefixes;
  if (tag.id.empty()) return;
  if (!origin.name.empty()) origin.name += '/';
  if (!tag.role.empty()) (origin.name += tag.role) += ' ';
  origin.name += tag.id;
}

/// Removes the known prefixes from `line`, and says who printed it.
inline Origin strip_prefixes_here(std::string_view& line, PrefixRules rules) {
  Origin origin;
  const auto strip = [&](auto prefix) {
    std::string_view rest = line;
    Tag tag;
    if (!prefix(rest, tag)) return false;
    line = rest;
    add_tag(origin, tag);
    return true;
  };
  while (origin.prefixes < rules.most_prefixes && !line.empty()) {
    if (!strip(clock_prefix) && !strip(stream_prefix) && !strip(bracket_prefix) &&
        !strip(label_prefix) && !strip(compose_prefix) && !strip(worker_prefix) &&
        !strip(build_prefix) && !strip(journal_prefix) && !strip(date_prefix) &&
        !strip(step_prefix) && !strip(bar_prefix) && !strip(counter_prefix) &&
        !(rules.has_hosts && origin.name.empty() && strip(host_prefix))) {
      break;
    }
  }
  return origin;
}

}  // namespace perfhost::detail
