// The shape of parser for logs whose lines have no fixed marker and need nothing from each other.
// It runs on all cores.
//
// The class is a plugin (see plugin.hpp), of which each thread gets an object, and has:
//   static constexpr bool lines_stand_alone = true;
//   static int score(std::string_view head);
//   void line(RawLine&, Records<Kernel, Call>&);       may throw Malformed
// It may have a Setup, as a serial parser does, which its constructor then takes in place of the
// Options. Its records must not depend on which lines it has seen before.
#pragma once

#include <perfhost/serial_parser.hpp>

namespace perfhost {

/// A line without its end and colours, but still with the prefixes of launchers.
class RawLine {
 public:
  struct Stripped {
    std::string_view text;
    std::string scope;  ///< of the process that printed it, if the log has several
    bool is_partial = false;
    bool is_repeated = false;  ///< see Origin
  };

  RawLine(std::string_view text, detail::LineCutter& lines, const detail::Prefixes& prefixes)
      : text_(text), lines_(lines), prefixes_(prefixes) {}

  std::string_view text() const { return text_; }
  /// Whether its text alone decides what strip() gives, so that the answer can be remembered.
  bool is_plain() const { return lines_.is_as_written() && !prefixes_.rules.has_hosts; }

  /// Call it at most once.
  Stripped strip() {
    std::string_view bare = text_;
    const Origin origin = lines_.strip(bare, prefixes_.rules);
    return {bare, std::string(prefixes_.scope_of(origin)), origin.is_partial, origin.is_repeated};
  }

 private:
  std::string_view text_;
  detail::LineCutter& lines_;
  const detail::Prefixes& prefixes_;
};

namespace detail {

template <class Parser>
struct LineInstance : ParserInstanceBase<Parser> {
  explicit LineInstance(const perfhost_binder& abi)
      : ParserInstanceBase<Parser>(abi, true),
        setup(construct<typename SetupOf<Parser>::Type>(this->options, this->binder)) {}

  const typename SetupOf<Parser>::Type setup;
};

template <class Parser>
class LineWorker {
 public:
  LineWorker(const LineInstance<Parser>& instance, const perfhost_host& host)
      : instance_(instance),
        host_(host),
        records_(host, instance.binder.added()),
        parser_(construct<Parser>(instance.setup, instance.setup)) {}

  const perfhost_host& host() const { return host_; }
  static int score(std::string_view head) { return Parser::score(head); }

  std::int64_t parse(const perfhost_chunk& chunk) {
    const Prefixes& prefixes = instance_.prefixes[static_cast<std::size_t>(chunk.input)];
    LineCutter lines({chunk.bytes.data, chunk.bytes.size});
    for (std::string_view text; lines.next(text);) {
      records_.set_line(chunk.first_line + lines.count() - 1);
      RawLine line(text, lines, prefixes);
      records_.catching(text, [&] { parser_.line(line, records_); });
    }
    warn_of_archive(records_, lines, chunk.first_line);
    records_.flush();
    return lines.count();
  }

  void finish() {}

 private:
  const LineInstance<Parser>& instance_;
  const perfhost_host& host_;
  RecordsOf<Parser> records_;
  Parser parser_;
};

}  // namespace detail
}  // namespace perfhost
