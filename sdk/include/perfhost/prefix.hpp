// What launchers, containers and CI put in front of each line of a program's output.
#pragma once

#include <initializer_list>
#include <perfhost/text.hpp>
#include <string>
#include <string_view>

namespace perfhost {

/// The process that printed a line, as far as its prefix tells.
struct Origin {
  std::string_view container;
  std::string_view rank;

  bool is_known() const { return !container.empty() || !rank.empty(); }

  /// As a value of `scope`: "rank 3", "web-1" or "web-1/rank 3".
  std::string name() const {
    std::string text(container);
    if (!rank.empty()) text.append(text.empty() ? "rank " : "/rank ").append(rank);
    return text;
  }
};

namespace detail {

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

// Each of these matches one kind of prefix. On a mismatch the caller discards `text` and `origin`.

/// docker logs -t, GitHub Actions, GitLab and Jenkins; Kubernetes' files add a stream and a flag.
constexpr bool clock_prefix(std::string_view& text, Origin& /*origin*/) {
  const bool bracketed = consume(text, "[");
  consume_any(text, {"9-9-9T", "9-9-9 "});
  if (!consume_pattern(text, "9:9:9")) return false;
  consume_any(text, {".9", ",9"});
  consume_any(text, {"Z", "+9:9", "-9:9"});
  if ((bracketed && !consume(text, "]")) || !consume_gap(text)) return false;
  consume_any(text, {"stdout F ", "stderr F ", "stdout F", "stderr F", "9O ", "9E "});
  return true;
}

/// docker build: `#12 3.456 `.
constexpr bool build_prefix(std::string_view& text, Origin& /*origin*/) {
  return consume_pattern(text, "#9 9.9") && consume_gap(text);
}

/// Open MPI `[1,0]<stdout>:`, MPICH `[0] `, torchrun `[rank0]:`, kubectl `[pod/name/app] `.
constexpr bool bracket_prefix(std::string_view& text, Origin& origin) {
  if (!consume(text, "[")) return false;
  std::string_view tag = consume_while(text, [](char c) { return c != ']' && c != ' '; });
  if (!consume(text, "]")) return false;
  if (consume_any(text, {"<stdout>:", "<stderr>:"})) {
    origin.rank = cut_last(tag, ',').after;
    consume(text, " ");
    return true;
  }
  if (tag.starts_with("pod/")) {
    origin.container = tag;
    return consume_gap(text);
  }
  const bool has_role =
      !consume_while(tag, [](char c) { return is_letter(c) || c == '_'; }).empty();
  origin.rank = consume_while(tag, is_digit);
  if (origin.rank.empty() || !tag.empty()) return false;
  if (!has_role) return consume_gap(text);
  if (!consume(text, ":")) return false;
  consume(text, " ");
  return true;
}

/// srun --label: ` 3: `.
constexpr bool label_prefix(std::string_view& text, Origin& origin) {
  consume_while(text, [](char c) { return c == ' '; });
  origin.rank = consume_while(text, is_digit);
  return !origin.rank.empty() && consume(text, ":") && consume_gap(text);
}

/// docker compose: `web-1  | `. A line with more such bars is the row of a table.
constexpr bool compose_prefix(std::string_view& text, Origin& origin) {
  origin.container = consume_while(
      text, [](char c) { return is_letter(c) || is_digit(c) || c == '-' || c == '_' || c == '.'; });
  return !origin.container.empty() && is_letter(origin.container.front()) &&
         !consume_while(text, [](char c) { return c == ' '; }).empty() && consume(text, "|") &&
         consume_gap(text) && !contains(text, " | ");
}

/// pdsh, and so DeepSpeed: `node01: `. Plain words, such as `error: `, are no hosts.
constexpr bool host_prefix(std::string_view& text, Origin& origin) {
  if (!origin.container.empty()) return false;
  origin.container = consume_while(
      text, [](char c) { return (c >= 'a' && c <= 'z') || is_digit(c) || c == '-' || c == '.'; });
  const bool is_host = origin.container == "localhost" ||
                       origin.container.find_first_of("0123456789") != std::string_view::npos;
  return is_host && consume(text, ":") && consume_gap(text);
}

/// Ray and vLLM: `(Worker pid=123) `.
constexpr bool worker_prefix(std::string_view& text, Origin& origin) {
  if (!consume(text, "(")) return false;
  origin.container = consume_while(text, [](char c) { return c != ')'; });
  return contains(origin.container, "pid=") && consume(text, ")") && consume_gap(text);
}

/// gh run view --log: the job and the step, each with a tab, before the clock.
constexpr bool step_prefix(std::string_view& text, Origin& origin) {
  text = cut(cut(text, '\t').after, '\t').after;
  std::string_view stamp = text;
  return consume_pattern(stamp, "9-9-9T9:9:9.9Z") && !contains(stamp.substr(0, 1), "\t") &&
         clock_prefix(text, origin);
}

/// journalctl and syslog: `Jan 01 10:00:00 host unit[123]: `.
inline bool journal_prefix(std::string_view& text, Origin& origin) {
  if (consume_while(text, is_letter).size() != 3) return false;
  if (!consume_any(text, {" 9 9:9:9 ", "  9 9:9:9 "})) return false;
  const std::size_t end = text.find("]:");
  origin.container = text.substr(0, end + 1);
  if (end == std::string_view::npos || words(origin.container).size() != 2) return false;
  text.remove_prefix(end + 2);
  return consume_gap(text);
}

/// tqdm ends its bar with no newline: `train: 45%|###   | 9/20 [00:01<00:01, 7.10it/s]`.
constexpr bool bar_prefix(std::string_view& text, Origin& /*origin*/) {
  const auto [title, bar] = cut(text, '%');
  if (!bar.starts_with('|') || title.find_first_of(",;\t") != std::string_view::npos) return false;
  const auto [meter, rest] = cut(bar, ']');
  std::string_view elapsed = cut(meter, '[').after;
  text = rest;
  return consume_pattern(elapsed, "9:9") && !text.empty();
}

}  // namespace detail

/// Removes the known prefixes from `line`, and says who printed it. Many lines start as a host's
/// name does, so that counts only in a log for which names_hosts() holds.
inline Origin strip_prefixes(std::string_view& line, bool has_hosts = false) {
  using namespace detail;
  constexpr int most_prefixes = 6;
  Origin origin;
  const auto strip = [&](auto prefix) {
    std::string_view rest = line;
    Origin found = origin;
    if (!prefix(rest, found)) return false;
    line = rest;
    origin = found;
    return true;
  };
  for (int count = 0; count < most_prefixes && !line.empty(); ++count) {
    if (!strip(clock_prefix) && !strip(bracket_prefix) && !strip(label_prefix) &&
        !strip(compose_prefix) && !strip(worker_prefix) && !strip(build_prefix) &&
        !strip(journal_prefix) && !strip(step_prefix) && !strip(bar_prefix) &&
        !(has_hosts && strip(host_prefix))) {
      break;
    }
  }
  return origin;
}

}  // namespace perfhost
