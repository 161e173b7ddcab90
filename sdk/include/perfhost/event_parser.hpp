// The fast shape of parser, for logs with one marked line per call. It runs on all cores.
//
// The class is a plugin (see plugin.hpp), is shared by all threads, and has:
//   static constexpr std::array markers{"acme,"};
//       Text that starts each of the format's lines. What precedes it is a prefix, a second one
//       starts a second record, and lines without one are the program's own output.
//   std::optional<Entry<Call>> split(std::string_view line) const;
//       Cuts a line, from its marker on. Runs for every line, so it does the least it can.
//   Description<Kernel> describe(std::string_view descriptor, const Header&[, int dialect]) const;
//       Runs once per distinct descriptor and header, so its result must depend on nothing else.
//       The result may view the descriptor, but not the header.
// and may have:
//   void read(std::string_view line, Events<Parser>&) const;
//       Gets the lines that split() or describe() declined: headers, diagnostics, odd layouts.
//       Without it they are malformed.
//   static std::string_view stem(std::string_view descriptor);
//   bool adapt(Kernel&, std::string_view rest) const;
//       For logs whose sizes keep changing. The stem is the start of a descriptor, up to its sizes.
//       adapt() gets a copy of a kernel with the same stem, and makes it what describe() would give
//       for the stem and `rest`; false leaves that to describe().
//   static void check_next(std::string_view record, std::string_view line);
//       Gets a line without a marker that follows a record, in case it is that record's end.
//   void begin(std::size_t input, Header&) const;     the header with which an input starts
//   static int score(std::string_view head);          by default 80 if a marker is in it
// Each may throw Malformed.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <perfhost/detail/descriptor_cache.hpp>
#include <perfhost/detail/markers.hpp>
#include <perfhost/detail/parser_base.hpp>
#include <perfhost/header.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

namespace perfhost {

template <class CallRow = Call>
struct Entry {
  std::string_view descriptor;  ///< all that is the same each time this kernel runs
  CallRow call{};
  int dialect = 0;  ///< for what describe() must know and the descriptor does not hold
};

/// The descriptor is not that of a plain record; its lines go to read().
inline constexpr std::monostate declined;

/// The descriptor's lines rightly give no record. `reason` is a short noun, such as "creation".
struct Skip {
  std::string reason;
};

template <class KernelRow = Kernel>
using Description = std::variant<std::monostate, Skip, KernelRow>;

namespace detail {

template <class Parser>
struct EventInstance : ParserInstanceBase<Parser> {
  explicit EventInstance(const perfhost_binder& abi)
      : ParserInstanceBase<Parser>(abi, true),
        parser(construct<Parser>(this->options, this->binder)) {}

  const Parser parser;
};

template <class Parser>
class EventWorker;

}  // namespace detail

/// What read() can do with a line: all that Records offers, and the following.
template <class Parser>
class Events : public detail::RecordsOf<Parser> {
  using KernelRow = typename detail::KernelOf<Parser>::Row;
  using CallRow = typename detail::CallOf<Parser>::Row;

 public:
  const Header& header() const { return header_; }

  /// Whether no newline follows the record: the input ends, or another record is glued to it.
  bool is_cut_short() const { return is_cut_short_; }

  /// Holds for the lines that follow.
  void set_header(std::string_view name, std::string_view value) {
    header_.set(name, value);
    update_context();
  }

  /// Adds a record as if split() had given this entry. False if describe() declines it.
  bool record(const Entry<CallRow>& entry) {
    const Key key = key_of(entry);
    Node* const known = cache_.find(key);
    return apply(known != nullptr ? *known : describe(key, entry.dialect), entry.call);
  }

 private:
  friend detail::EventWorker<Parser>;

  using Cache = detail::DescriptorCache<Description<KernelRow>>;
  using Key = typename Cache::Key;
  using Node = typename Cache::Node;

  Events(const Parser& parser, const perfhost_host& host, const Schema& schema)
      : detail::RecordsOf<Parser>(host, schema), parser_(parser) {}

  void update_context() {
    header_hash_ = hash(header_.to_bytes());
    context_ = hash(origin_, header_hash_);
  }

  void change_origin(std::string_view origin) {
    origin_ = origin;
    this->set_origin(origin);
    context_ = hash(origin_, header_hash_);
  }

  std::uint64_t context_of(const Entry<CallRow>& entry) const {
    return context_ + static_cast<std::uint64_t>(entry.dialect);
  }

  Key key_of(const Entry<CallRow>& entry) const { return {entry.descriptor, context_of(entry)}; }

  [[gnu::noinline]] Node& describe(const Key& key, int dialect) {
    Node& node = cache_.insert(key, [&](std::string_view descriptor, Description<KernelRow>& into) {
      if (adapt_relative(descriptor, key.context, into)) return;
      if constexpr (requires { parser_.describe(descriptor, header_); }) {
        into = parser_.describe(descriptor, header_);
      } else {
        into = parser_.describe(descriptor, header_, dialect);
      }
    });
    node.is_kernel = std::holds_alternative<KernelRow>(*node.meaning);
    return node;
  }

  [[gnu::flatten]] bool adapt_relative(std::string_view descriptor, std::uint64_t context,
                                       Description<KernelRow>& into) {
    if constexpr (requires { &Parser::adapt; }) {
      const std::string_view stem = Parser::stem(descriptor);
      const Node* const relative = cache_.relative({stem, context});
      if (relative == nullptr || !relative->is_kernel ||
          Parser::stem(relative->descriptor).size() != stem.size())
        return false;
      into = std::get<KernelRow>(*relative->meaning);
      return parser_.adapt(std::get<KernelRow>(into), descriptor.substr(stem.size()));
    }
    return false;
  }

  bool apply(Node& node, const CallRow& call) {
    if (node.is_kernel) [[likely]] {
      this->add_lazily([&]() -> const KernelRow& { return std::get<KernelRow>(*node.meaning); },
                       node.slot, call);
      return true;
    }
    const auto* skipped = std::get_if<Skip>(node.meaning.get());
    if (skipped != nullptr) this->skip(skipped->reason);
    return skipped != nullptr;
  }

  const Parser& parser_;
  Header header_;
  std::string origin_;
  bool is_cut_short_ = false;
  std::uint64_t header_hash_ = 0;
  std::uint64_t context_ = 0;  // stands for the header and the origin
  Cache cache_;
};

namespace detail {

template <class Parser>
class EventWorker {
 public:
  EventWorker(const EventInstance<Parser>& instance, const perfhost_host& host)
      : instance_(instance), host_(host), events_(instance.parser, host, instance.binder.added()) {}

  const perfhost_host& host() const { return host_; }

  static int score(std::string_view head) {
    if constexpr (requires { &Parser::score; })
      return Parser::score(head);
    else
      return Markers::find(head) != Markers::none ? 80 : 0;
  }

  std::int64_t parse(const perfhost_chunk& chunk) {
    input_ = static_cast<std::size_t>(chunk.input);
    events_.header_ = Header::from_bytes({chunk.state.data, chunk.state.size});
    if constexpr (requires { &Parser::begin; }) {
      if (chunk.state.size == 0) instance_.parser.begin(input_, events_.header_);
    }
    events_.update_context();
    has_met_unknown_prefix_ = false;

    chunk_start_ = chunk.bytes.data;
    LineCutter lines({chunk.bytes.data, chunk.bytes.size});
    for (std::string_view line; read_predicted(lines, line, chunk.first_line);)
      read_carefully(line, lines);
    warn_of_archive(events_, lines, chunk.first_line);
    events_.flush();
    const std::string state = events_.header_.to_bytes();
    host_.set_state(&host_, {state.data(), state.size()});
    return lines.count();
  }

  void finish() {}

 private:
  using Markers = detail::Markers<Parser>;

  /// The path of nearly every line: no prefix, and the descriptor that the cache predicts. Reads
  /// such lines, and gives the first other one; false at the end.
  [[gnu::noinline, gnu::flatten]] bool read_predicted(LineCutter& lines, std::string_view& other,
                                                      std::int64_t first_line) {
    while (true) {
      auto* const node = events_.origin_.empty() ? events_.cache_.predicted() : nullptr;
      events_.set_line(first_line + lines.count());
      std::string_view line;
      if (node == nullptr || !lines.next_with(node->descriptor, node->column, line)) [[unlikely]]
        break;
      const auto entry = Markers::start(line) ? split(line) : std::nullopt;
      if (!entry || entry->descriptor.data() != line.data() + node->column ||
          entry->descriptor.size() != node->descriptor.size() ||
          events_.context_of(*entry) != node->context || !events_.apply(*node, entry->call))
          [[unlikely]] {
        other = line;
        return true;
      }
      events_.cache_.visit(*node);
    }
    const bool has_line = lines.next(other);
    events_.set_line(first_line + lines.count() - 1);
    return has_line;
  }

  /// Nothing for a fault: the text may be two records, and if not, read_record() meets it again.
  auto split(std::string_view record) const -> std::optional<Entry<typename CallOf<Parser>::Row>> {
    try {
      return instance_.parser.split(record);
    } catch (const Malformed&) {
      return std::nullopt;
    }
  }

  /// Reads text that is one record with nothing to mend. If it is not, nothing is reported.
  [[gnu::noinline, gnu::flatten]] bool read_if_plain(std::string_view record) {
    const auto entry = split(record);
    if (!entry) return false;
    const auto key = events_.key_of(*entry);
    auto* node = events_.cache_.find(key);
    if (node == nullptr) {
      if (is_space(record.back()) || Markers::record_size(record) < record.size()) return false;
      try {
        node = &events_.describe(key, entry->dialect);
      } catch (const Malformed&) {
        return false;
      }
    }
    const bool is_within = std::less_equal{}(record.data(), entry->descriptor.data()) &&
                           std::less{}(entry->descriptor.data(), record.data() + record.size());
    node->column =
        is_within ? static_cast<std::uint32_t>(entry->descriptor.data() - record.data()) : 0;
    return events_.apply(*node, entry->call);
  }

  [[gnu::noinline]] void read_carefully(std::string_view line, LineCutter& lines) {
    const bool is_bare = Markers::start(line) && lines.is_as_written();
    if (is_bare && !events_.origin_.empty()) events_.change_origin({});
    if (!is_bare && !find_record(line, lines)) return;
    if (read_if_plain(line)) return;
    while (!line.empty()) {
      const std::string_view record = line.substr(0, Markers::record_size(line));
      line.remove_prefix(record.size());
      events_.is_cut_short_ = lines.lacks_newline() || !line.empty();
      events_.catching(record, [&] { read_record(trim(record)); });
    }
  }

  /// Removes all that precedes a line's record. If there is none to read, it accounts for the line.
  bool find_record(std::string_view& line, LineCutter& lines) {
    const Prefixes& prefixes = instance_.prefixes[input_];
    const Origin origin = lines.strip(line, prefixes.rules);
    const std::size_t start = Markers::find(line);
    if (start == Markers::none) {
      events_.catching(line, [&] {
        if (lines.is_as_written()) check_next(line);
        events_.foreign(line);
      });
      return false;
    }
    if (origin.is_partial) {
      events_.malformed("partial line",
                        "the container's runtime has split it; take the log from `kubectl logs` or "
                        "`docker logs`, which join the parts");
      return false;
    }
    if (origin.is_repeated) warn_of_repeats(events_);
    if (const std::string_view unknown = trim(line.substr(0, start));
        unknown.ends_with(':') && !contains(unknown, " ") &&
        !std::exchange(has_met_unknown_prefix_, true)) {
      events_.note(in_quotes(unknown) +
                       " is no known prefix; any ranks that it tells apart are "
                       "added together",
                   "unknown prefix");
    }
    if (prefixes.scope_of(origin) != events_.origin_)
      events_.change_origin(prefixes.scope_of(origin));
    line.remove_prefix(start);
    return true;
  }

  /// `line` lies in the chunk.
  void check_next([[maybe_unused]] std::string_view line) const {
    if constexpr (requires { &Parser::check_next; }) {
      const std::string_view earlier(chunk_start_, line.data());
      if (!earlier.ends_with('\n')) return;
      const std::string_view lines = earlier.substr(0, earlier.size() - 1);
      const std::string_view previous = trim(lines.substr(lines.rfind('\n') + 1));
      if (Markers::start(previous)) Parser::check_next(previous, line);
    }
  }

  void read_record(std::string_view record) {
    const auto entry = instance_.parser.split(record);
    if (entry && events_.record(*entry)) return;
    // By its name alone, so that a wrong signature is a compile error and not a hook that is
    // ignored.
    if constexpr (
        requires { &Parser::read; } || requires { instance_.parser.read(record, events_); }) {
      instance_.parser.read(record, events_);
    } else {
      throw Malformed("unknown layout");
    }
  }

  const EventInstance<Parser>& instance_;
  const perfhost_host& host_;
  Events<Parser> events_;
  std::size_t input_ = 0;
  const char* chunk_start_ = nullptr;
  bool has_met_unknown_prefix_ = false;  // in this chunk
};

}  // namespace detail
}  // namespace perfhost
