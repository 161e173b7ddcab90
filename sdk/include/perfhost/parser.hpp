// A parser has one of three shapes: event_parser.hpp if it declares `markers`, line_parser.hpp if
// it declares `lines_stand_alone`, else serial_parser.hpp.
#pragma once

#include <perfhost/event_parser.hpp>
#include <perfhost/line_parser.hpp>
#include <perfhost/serial_parser.hpp>

namespace perfhost::detail {

template <class Parser>
concept Scores = requires { Parser::score(std::string_view()); };

template <class Parser>
concept Describes = requires(const Parser parser, const Header& header) {
  parser.describe(std::string_view(), header);
} || requires(const Parser parser, const Header& header) {
  parser.describe(std::string_view(), header, 0);
};

template <class Parser>
perfhost_plugin describe_event_parser() {
  constexpr bool splits = requires(const Parser parser) { parser.split(std::string_view()); };
  static_assert(
      splits,
      "a parser with markers needs: std::optional<Entry<>> split(std::string_view line) const");
  static_assert(Describes<Parser>,
                "a parser with markers needs: Description<> describe(std::string_view descriptor, "
                "const Header&) const");
  if constexpr (splits && Describes<Parser>) {
    static const std::string hooks = list_hooks({{"read", requires { &Parser::read;
  }
}
, {"score", requires {&Parser::score;
}  // namespace perfhost::detail
}
, {"begin", requires {&Parser::begin;
}
}
, {"adapt", requires {&Parser::adapt;
}
}
, {
  "check_next", requires { &Parser::check_next; }
}
});
perfhost_plugin plugin =
    describe_parser_with<Parser, EventInstance<Parser>, EventWorker<Parser>>(PERFHOST_PARALLEL);
plugin.hooks = hooks.c_str();
return plugin;
}
return {};
}

template <class Parser>
perfhost_plugin describe_serial_parser() {
  constexpr bool reads = ReadsLines<Parser> || ReadsBytes<Parser> || ReadsFile<Parser>;
  constexpr bool finishes =
      requires(Parser parser, RecordsOf<Parser>& records) { parser.finish(records); };
  constexpr bool finishes_wrongly = !finishes && requires { &Parser::finish; };
  static_assert(
      reads,
      "a parser needs `markers`, or one of: void line(std::string_view, Records<Kernel, Call>&), "
      "bytes() with the same parameters, or read_file(const std::string&, Records<Kernel, Call>&)");
  static_assert(!reads || Scores<Parser>,
                "a parser without markers needs: static int score(std::string_view head)");
  static_assert(!finishes_wrongly,
                "a parser's finish must be: void finish(Records<Kernel, Call>&)");
  if constexpr (reads && Scores<Parser> && !finishes_wrongly) {
    static const std::string hooks = list_hooks({{"finish", finishes},
                                                 {"is_file", ReadsSomeFiles<Parser>},
                                                 {"Options", requires { typename Parser::Options;
  }
}
, {"Setup", requires {typename Parser::Setup;
}
}
, {"keeps_prefixes", KeepsPrefixes<Parser>}, { "is_fallback", Fallback<Parser> }
});
perfhost_plugin plugin = describe_parser_with<Parser, SerialInstance<Parser>, SerialWorker<Parser>>(
    ReadsLines<Parser> ? 0 : PERFHOST_RAW_BYTES);
plugin.hooks = hooks.c_str();
return plugin;
}
return {};
}

template <class Parser>
perfhost_plugin describe_parser() {
  if constexpr (requires { Parser::markers; }) {
    return describe_event_parser<Parser>();
  } else if constexpr (requires { Parser::lines_stand_alone; }) {
    return describe_parser_with<Parser, LineInstance<Parser>, LineWorker<Parser>>(
        PERFHOST_PARALLEL);
  } else {
    return describe_serial_parser<Parser>();
  }
}

}  // namespace perfhost::detail

#define PERFHOST_PARSER(Parser) PERFHOST_DETAIL_ENTRY(::perfhost::detail::describe_parser<Parser>())
