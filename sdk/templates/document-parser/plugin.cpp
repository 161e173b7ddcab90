// Reads a document that only makes sense as a whole, as JSON, XML and binary files do:
//   acme-profile{stem=0.5; head=0.25}
#include <perfhost/parser.hpp>

class DocumentParser {
 public:
  static constexpr perfhost::About about{"acme_parser", "Reads ACME's profiles"};

  static int score(std::string_view head) { return head.starts_with(opening) ? 80 : 0; }

  // Gets the input in pieces that may end anywhere. For a library that wants a file's name, write
  // read_file(const std::string& path, perfhost::Records<>&) instead.
  void bytes(std::string_view piece, perfhost::Records<>& /*records*/) { document_ += piece; }

  // Your format's library goes here.
  void finish(perfhost::Records<>& records) const {
    std::string_view text = perfhost::trim(document_);
    if (!perfhost::consume(text, opening) || !text.ends_with('}')) {
      throw perfhost::Error("the profile is cut short or is none; export it again");
    }
    perfhost::Kernel kernel;
    kernel.library = "acme";
    for (const std::string_view entry : perfhost::split(text.substr(0, text.size() - 1), ';')) {
      const auto [name, time] = perfhost::cut(perfhost::trim(entry), '=');
      if (const auto time_ms = perfhost::to_double(time)) {
        kernel.name = name;
        records.add(kernel, {.time_ms = time_ms});
      } else {
        records.malformed("bad number", perfhost::in_quotes(entry));
      }
    }
  }

 private:
  static constexpr std::string_view opening = "acme-profile{";

  std::string document_;
};

PERFHOST_PARSER(DocumentParser)
