// The general shape of parser, for tables and documents. It sees each input in order, and may hold
// records back until the input ends.
//
// The class is a plugin (see plugin.hpp), of which each input gets a new object, and has:
//   static int score(std::string_view head);
//       0 if the head is not of this format, up to 100; any_line() helps. It may end within a line.
// and one of:
//   void line(std::string_view text, Records<Kernel, Call>&);
//       Each line, without its line end, colours and launcher prefixes. Where prefixes tell ranks
//       apart, each rank gets an object and a scope of its own. May throw Malformed.
//   void bytes(std::string_view piece, Records<Kernel, Call>&);
//       The input in pieces that may end anywhere. Records::line() is the line that a piece starts
//       in; give each Call its own. Colours and prefixes are removed if the first 4 KiB have
//       them throughout.
//   void read_file(const std::string& path, Records<Kernel, Call>&);
//       The input as a regular file, unpacked and otherwise as it came, for a library that opens
//       files itself. Open it only to read.
// and may have:
//   static bool is_file(std::string_view head);
//       For a format with a text and a binary form, beside read_file() and one of the other two:
//       whether the input that starts so is for read_file().
//   void finish(Records<Kernel, Call>&);
//   static constexpr bool keeps_prefixes = true;
//       For a format whose own lines start as prefixes do: `12:00:01 ...`, `3: ...`, `name | ...`.
//   static constexpr bool is_fallback = true;
//       For a format that almost any text fits: `auto` asks it only if no other parser is sure.
//   struct Setup;
//       Made once per stage, as other plugins are, from (const Options&, Binder&). It may peek at
//       the inputs, and add columns for Records::set().
// Its constructor takes (const Options&, const Input&), one of the two, or nothing; with a Setup,
// that takes the place of the Options.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <perfhost/detail/parser_base.hpp>
#include <perfhost/document.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace perfhost {

struct Input {
  std::size_t index = 0;  ///< as the Binder numbers them
  std::string_view name;  ///< outlives the parser
};

namespace detail {

template <class Parser>
concept ReadsLines = requires(Parser parser, RecordsOf<Parser>& records) {
  parser.line(std::string_view(), records);
};

template <class Parser>
concept ReadsBytes = requires(Parser parser, RecordsOf<Parser>& records) {
  parser.bytes(std::string_view(), records);
};

template <class Parser>
concept ReadsFile = !ReadsLines<Parser> && !ReadsBytes<Parser> && requires { &Parser::read_file; };

template <class Parser>
concept ReadsSomeFiles = !ReadsFile<Parser> && requires {
  &Parser::read_file;
  Parser::is_file(std::string_view());
};

template <class Parser>
concept KeepsPrefixes = Parser::keeps_prefixes || ReadsFile<Parser>;

template <class Parser>
struct SetupOf {
  using Type = OptionsOf<Parser>;
};
template <class Parser>
  requires requires { typename Parser::Setup; }
struct SetupOf<Parser> {
  using Type = typename Parser::Setup;
};

template <class Parser>
struct SerialInstance : ParserInstanceBase<Parser> {
  using Setup = typename SetupOf<Parser>::Type;

  explicit SerialInstance(const perfhost_binder& abi)
      : ParserInstanceBase<Parser>(abi, ReadsLines<Parser> && !KeepsPrefixes<Parser>),
        is_file(take_files()),
        setup(construct<Setup>(this->options, this->binder)),
        undecorators(this->input_names.size()) {
    if constexpr (!ReadsLines<Parser> && !KeepsPrefixes<Parser>) {
      for (std::size_t input = 0; input < undecorators.size(); ++input) {
        if (is_file[input]) continue;
        undecorators[input] =
            Undecorator::if_needed(this->binder.peek(input, Undecorator::head_bytes));
      }
    }
  }

  std::vector<bool> take_files() {
    const auto files = [&] {
      return extension<perfhost_file_input>(this->host, PERFHOST_EXT_FILE_INPUT);
    };
    std::vector<bool> taken(this->input_names.size(), ReadsFile<Parser>);
    if constexpr (ReadsFile<Parser>) {
      check(files().take_files(&this->host));
    } else if constexpr (ReadsSomeFiles<Parser>) {
      for (std::size_t input = 0; input < taken.size(); ++input) {
        taken[input] = Parser::is_file(this->binder.peek(input, Undecorator::head_bytes));
        if (taken[input]) check(files().take_file(&this->host, static_cast<std::int32_t>(input)));
      }
    }
    return taken;
  }

  const std::vector<bool> is_file;  // for each input
  const Setup setup;
  std::vector<std::optional<Undecorator>> undecorators;
};

template <class Parser>
class SerialWorker {
 public:
  SerialWorker(const SerialInstance<Parser>& instance, const perfhost_host& host)
      : instance_(instance), host_(host), records_(host, instance.binder.added()) {}

  const perfhost_host& host() const { return host_; }
  static int score(std::string_view head) {
    if constexpr (ReadsSomeFiles<Parser>) {
      if (Parser::is_file(head)) return Parser::score(head);
    }
    if constexpr (!ReadsLines<Parser> && !KeepsPrefixes<Parser>) {
      if (Undecorator::if_needed(head)) {
        return Parser::score(undecorated(head.substr(0, max_undecorated_head)));
      }
    }
    return Parser::score(head);
  }

  std::int64_t parse(const perfhost_chunk& chunk) {
    input_ = static_cast<std::size_t>(chunk.input);
    [[maybe_unused]] const std::string_view bytes(chunk.bytes.data, chunk.bytes.size);
    if constexpr (ReadsLines<Parser>) {
      const Prefixes& prefixes = instance_.prefixes[input_];
      LineCutter lines(bytes);
      for (std::string_view line; lines.next(line);) {
        records_.set_line(chunk.first_line + lines.count() - 1);
        const Origin origin = KeepsPrefixes<Parser> ? Origin{} : lines.strip(line, prefixes.rules);
        if (origin.is_repeated) warn_of_repeats(records_);
        // Only the first part of a split line has the prefix of its rank.
        const bool goes_on =
            origin.name.empty() && current_ != nullptr && !current_->unfinished.empty();
        give_line(goes_on ? *current_ : session_for(prefixes.scope_of(origin)), line,
                  origin.is_partial);
      }
      warn_of_archive(records_, lines, chunk.first_line);
    } else if constexpr (!ReadsFile<Parser>) {
      if (sessions_.empty()) undecorator_ = instance_.undecorators[input_];
      records_.set_line(chunk.first_line);
      if (undecorator_) {
        give_plain(undecorator_->read(bytes, Undecorator::Others::stop));
      } else {
        session_for({}).parser.bytes(bytes, records_);
      }
    }
    records_.flush();
    return 0;
  }

  void finish() {
    if constexpr (ReadsFile<Parser> || ReadsSomeFiles<Parser>) {
      if (instance_.is_file[input_])
        session_for({}).parser.read_file(input_file(host_, input_), records_);
    }
    if constexpr (ReadsLines<Parser>) {
      for (const auto& session : sessions_) {
        if (!session->unfinished.empty()) give_line(session_for(session->origin), {}, false);
      }
    } else if constexpr (ReadsBytes<Parser>) {
      if (undecorator_) give_plain(undecorator_->finish());
    }
    if constexpr (
        requires { &Parser::finish; } || requires(Parser parser) { parser.finish(records_); }) {
      for (const auto& session : sessions_) {
        records_.set_origin(session->origin);
        records_.catching("", [&] { session->parser.finish(records_); });
      }
    }
    records_.flush();
  }

 private:
  static constexpr std::size_t max_origins = 65536;
  static constexpr std::size_t max_joined_bytes = std::size_t{64} << 20U;
  static constexpr std::size_t max_undecorated_head = std::size_t{1} << 20U;

  struct Session {
    Session(std::string_view name, const SerialInstance<Parser>& instance, const Input& input)
        : origin(name), parser(construct<Parser>(instance.setup, input)) {}

    std::string origin;
    Parser parser;
    std::string unfinished;  // the parts so far of a line that was split
  };

  void give_line(Session& session, std::string_view line, bool is_partial) {
    if (is_partial && session.unfinished.size() < max_joined_bytes) {
      session.unfinished += line;
      records_.skip("continued");
      return;
    }
    std::string joined = std::exchange(session.unfinished, {});
    if (!joined.empty()) line = joined += line;
    records_.catching(line, [&] { session.parser.line(line, records_); });
  }

  void give_plain(std::string_view bytes) {
    session_for({}).parser.bytes(bytes, records_);
    undecorator_->check();
  }

  Session& session_for(std::string_view origin) {
    if (current_ != nullptr && current_->origin == origin) return *current_;
    Session*& session = by_origin_[std::string(origin)];
    if (session == nullptr) {
      if (sessions_.size() == max_origins) {
        throw Error("line prefixes name over 65536 ranks; remove the prefixes or split the log");
      }
      const Input input{input_, instance_.input_names[input_]};
      session = sessions_.emplace_back(std::make_unique<Session>(origin, instance_, input)).get();
    }
    current_ = session;
    records_.set_origin(origin);
    return *session;
  }

  const SerialInstance<Parser>& instance_;
  const perfhost_host& host_;
  RecordsOf<Parser> records_;
  std::size_t input_ = 0;
  std::vector<std::unique_ptr<Session>> sessions_;  // in order of appearance
  std::map<std::string, Session*> by_origin_;
  Session* current_ = nullptr;
  std::optional<Undecorator> undecorator_;
};

}  // namespace detail
}  // namespace perfhost
