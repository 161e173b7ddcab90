// A parser has one of two shapes: event_parser.hpp if it declares `markers`, else
// serial_parser.hpp.
#pragma once

#include <perfhost/event_parser.hpp>
#include <perfhost/serial_parser.hpp>

namespace perfhost::detail {

template <class Parser>
perfhost_plugin describe_parser() {
  if constexpr (requires { Parser::markers; }) {
    return describe_parser_with<Parser, EventInstance<Parser>, EventWorker<Parser>>(
        PERFHOST_PARALLEL);
  } else {
    return describe_parser_with<Parser, SerialInstance<Parser>, SerialWorker<Parser>>(
        ReadsLines<Parser> ? 0 : PERFHOST_RAW_BYTES);
  }
}

}  // namespace perfhost::detail

#define PERFHOST_PARSER(Parser) PERFHOST_DETAIL_ENTRY(::perfhost::detail::describe_parser<Parser>())
