#include <fmt/core.h>

#include <array>
#include <string>

#include "common/formats/chrome_trace/json.hpp"
#include "common/formats/chrome_trace/reader.hpp"
#include "support/run.hpp"

namespace perfhost::test::trace_test {

constexpr std::array<std::string_view, 1> argument_keys{"dims"};
constexpr std::array<std::string_view, 1> metadata_keys{"devices"};
constexpr trace::Keys keys{argument_keys, metadata_keys};

/// Writes down all that a reader says.
struct Transcript : trace::Listener {
  void event(const trace::Event& event) override {
    said.push_back(fmt::format("{}: {} {}+{}{}", event.line, event.name, event.start_ns,
                               event.duration_ns, event.arguments[0]));
  }
  void thread_name(std::string_view process, std::string_view thread,
                   std::string_view name) override {
    said.push_back(fmt::format("{}/{} is {}", process, thread, name));
  }
  void marker() override { said.emplace_back("marker"); }
  void invalid(std::int64_t line, const char* reason) override {
    said.push_back(fmt::format("{}: {}", line, reason));
  }
  void metadata(std::string_view key, std::string_view json) override {
    said.push_back(fmt::format("{}={}", key, json));
  }
  void end(bool is_cut) override { said.emplace_back(is_cut ? "cut" : "end"); }

  Words said;
};

Words read_in_pieces(std::string_view text, std::size_t size) {
  Transcript transcript;
  trace::Reader reader(keys, transcript);
  for (std::size_t at = 0; at < text.size(); at += size) reader.read(text.substr(at, size));
  reader.finish();
  return transcript.said;
}

/// Also checks that the size of the pieces does not matter.
Words read(std::string_view text) {
  Words whole = read_in_pieces(text, text.size() + 1);
  for (const std::size_t size : {1, 7, 300}) EXPECT_EQ(read_in_pieces(text, size), whole) << size;
  return whole;
}

std::string event(std::string_view name, std::string_view more = "") {
  return fmt::format(R"({{"ph":"X","name":"{}","ts":1,"dur":2{}}})", name, more);
}

TEST(TraceReader, EventsThatDifferOnlyInNumbersKeepTheirOwn) {
  const auto with = [](std::string_view ts, std::string_view more) {
    return fmt::format(R"({{"ph":"X","name":"a","dur": 2,"ts": {}{}}})", ts, more);
  };
  const Words events{with("1", ""),
                     with("12.5", ""),
                     with("1e3", ""),
                     with("2e3", ""),
                     with("1.2.3", ""),
                     with("3", R"(,"args":{"dims":4})"),
                     with("4", R"(,"args":{"dims":55})"),
                     with("5", R"(,"args":{"dims":[{"f":1}]})"),
                     with("6", R"(,"args":{"dims":[{"f":2}]})"),
                     with("7", R"(,"args":{"dims":"\":1"})"),
                     with("8", R"(,"args":{"dims":"\":2"})")};
  std::string text = "[";
  for (const std::string& each : events) text += each + ",\n";
  text += event("last") + "]" + std::string(300, ' ');
  EXPECT_THAT(
      read(text),
      ElementsAre("1: a 1000+2000", "2: a 12500+2000", "3: a 1000000+2000", "4: a 2000000+2000",
                  "5: impossible ts or dur", "6: a 3000+20004", "7: a 4000+200055",
                  R"(8: a 5000+2000[{"f":1}])", R"(9: a 6000+2000[{"f":2}])",
                  R"(10: a 7000+2000":1)", R"(11: a 8000+2000":2)", "12: last 1000+2000", "end"));
}

TEST(TraceReader, ListsOfObjectsWithinAnEventAreNoEvents) {
  std::string nested = R"({"name":"inner","ph":"X","ts":1,"dur":2})";
  for (int i = 0; i < 13; ++i) nested += ',' + nested;  // longer than two slices
  const std::string text =
      fmt::format("[{},{},{}]{:300}", event("a"), event("b", R"(,"args":{"x":[)" + nested + "]}"),
                  event("c"), "");
  EXPECT_THAT(read_in_pieces(text, text.size()),
              ElementsAre("1: a 1000+2000", "1: b 1000+2000", "1: c 1000+2000", "end"));
}

TEST(TraceReader, ReadsAnyLayoutAndOrderOfKeys) {
  EXPECT_THAT(
      read("{\r\n \"traceEvents\" : [\n {\n  \"args\": {\"x\": {}, \"dims\": [[2], []]},\n"
           "  \"dur\": 2,\n  \"name\": \"a\\\"}, {\",\n  \"ph\": \"X\",\n  \"ts\": \"1\"\n },\n"
           " {\"ph\": \"M\"},\n ]\n}\n"),
      ElementsAre("3: a\"}, { 1000+2000[[2], []]", "marker", "end"));
  EXPECT_THAT(read("[INFO] saved\n[" + event("a") + "," + event("b") + "]"),
              ElementsAre("2: a 1000+2000", "2: b 1000+2000", "end"));
}

TEST(TraceReader, KeepsNanosecondsOnLargeClocks) {
  EXPECT_THAT(read(R"([{"ph":"X","name":"a","ts":1695835542514261.001,"dur":0.1},
                       {"ph":"X","name":"b","ts":-1.5,"dur":1.23456e2}])"),
              ElementsAre("1: a 1695835542514261001+100", "2: b -1500+123456", "end"));
}

TEST(TraceReader, RefusesImpossibleTimes) {
  for (const char* times : {R"("ts":1,"dur":-1)", R"("ts":1)", R"("ts":1e300,"dur":1)",
                            R"("ts":1,"dur":nan)", R"("ts":9999999999999999.999,"dur":1)"}) {
    EXPECT_THAT(read(fmt::format(R"([{{"ph":"X",{}}}])", times)),
                ElementsAre("1: impossible ts or dur", "end"));
  }
}

TEST(TraceReader, LosesOnlyTheEventWithABadName) {
  for (const char* name :
       {"lib\\core.py", "f(\"x\")", "odd \" quote", "ends\\", "bell \x07", "\"{"}) {
    const std::string text =
        fmt::format(R"({{"traceEvents":[{0},{1},{0}],"devices":[1]}})", event(name), event("good"));
    EXPECT_THAT(read(text), ElementsAre("1: invalid JSON", "1: good 1000+2000", "1: invalid JSON",
                                        "devices=[1]", "end"))
        << text;
  }
  EXPECT_THAT(read("[" + event("two\nlines") + ",\n" + event("b") + "]"),
              ElementsAre("1: invalid JSON", "3: b 1000+2000", "end"));
}

TEST(TraceReader, LosesOnlyTheEventWithBadBrackets) {
  for (const char* bad : {R"({"ph":"X","args":{"dims":1})", R"({"ph":"X","args":{"dims":[[1])",
                          R"({"ph":"X","name":"a" "ts":1})", R"({"ph":"X","na)", "null"}) {
    EXPECT_THAT(read("[" + event("a") + ",\n" + bad + ",\n" + event("b") + "]"),
                ElementsAre("1: a 1000+2000", "2: invalid JSON", "3: b 1000+2000", "end"))
        << bad;
  }
}

TEST(TraceReader, ForgivesLatin1AndValuesThatItDoesNotRead) {
  EXPECT_THAT(read("[" + event("caf\xE9", R"(,"args":{"rate":inf})") + "]"),
              ElementsAre("1: café 1000+2000", "end"));
}

TEST(TraceReader, KnowsEveryCut) {
  const std::string start = R"({"traceEvents":[)" + event("a");
  const std::string rest = "," + event("b", R"(,"args":{"dims":[{"f":[1]}]})");
  for (std::size_t size = 0; size < rest.size(); ++size) {
    const Words expected =
        size < 2 ? Words{"1: a 1000+2000", "cut"} : Words{"1: a 1000+2000", "1: cut event", "cut"};
    EXPECT_EQ(read(start + rest.substr(0, size)), expected) << size;
  }
}

TEST(TraceReader, GivesOnlyTheMetadataThatIsAskedFor) {
  EXPECT_THAT(
      read("{\"path\": \"C:\\logs\\\",\n\"env\": {\"devices\": [\"secret\"], \"x\": \"]}\"},"
           "\"devices\": [ \"a b\" ], \"traceEvents\": []}"),
      ElementsAre("devices=[\"a b\"]", "end"));
}

TEST(TraceReader, TellsTracesApartAndNoticesEventsOutsideThem) {
  const std::string trace = R"({"traceEvents":[)" + event("a") + "]}\n";
  EXPECT_THAT(
      read(trace + trace + event("b")),
      ElementsAre("1: a 1000+2000", "end", "2: a 1000+2000", "end", "3: event outside the list"));
}

TEST(TraceReader, LimitsDepthAndSize) {
  const auto nested = [](std::size_t depth) {
    return event("a", ",\"x\":" + std::string(depth - 1, '[') + std::string(depth - 1, ']'));
  };
  EXPECT_THAT(
      read("[" + nested(1024) + ",\n" + nested(1025) + ",\n" + event("b") + "]"),
      ElementsAre("1: a 1000+2000", "2: event nested over 1024 deep", "3: b 1000+2000", "end"));
  const std::string vast = event("a", ",\"x\":\"" + std::string(16 << 20, 'x') + '"');
  EXPECT_THAT(read_in_pieces("[" + vast + ",\n" + event("b") + "]", 4096),
              ElementsAre("1: event over 16 MiB", "2: b 1000+2000", "end"));
}

TEST(TraceJson, ReadsListsWithALastComma) {
  const trace::Json json = trace::parse_json(R"([{"float":[4, 2.0, "3"]}, {"int":[-1]},])");
  EXPECT_THAT(json[0].member("float").sizes().value(), ElementsAre(4, 2, 3));
  EXPECT_FALSE(json[1][0].sizes());
  EXPECT_TRUE(json[2].items.empty());
  EXPECT_TRUE(trace::parse_json("[1 2]").items.empty());
}

TEST(TraceReader, PairsBeginningsWithTheEndsOnTheirThread) {
  EXPECT_THAT(read(R"([{"ph":"B","name":"a","tid":1,"ts":1,"args":{"dims":[1]}},
                       {"ph":"B","name":"b","tid":2,"ts":2},
                       {"ph":"B","name":"c","tid":1,"ts":3,"args":{"dims":[2]}},
                       {"ph":"E","tid":1,"ts":4,"args":{"dims":[3]}},
                       {"ph":"E","tid":1,"ts":6},
                       {"ph":"E","tid":1,"ts":7}])"),
              ElementsAre("marker", "3: c 3000+1000[3]", "marker", "1: a 1000+5000[1]",
                          "6: end without a beginning", "2: beginning without an end", "end"));
  EXPECT_THAT(read(R"([{"ph":"B","ts":2},{"ph":"E","ts":1}])"),
              ElementsAre("marker", "1: impossible ts or dur", "end"));
}

TEST(TraceReader, GivesOfMetadataEventsOnlyTheNamesOfThreads) {
  EXPECT_THAT(read(R"([{"args":{"name":"worker"},"ph":"M","name":"thread_name","pid":1,"tid":2},
                       {"ph":"M","name":"environment","args":{"name":"secret"}}])"),
              ElementsAre("1/2 is worker", "marker", "marker", "end"));
}

TEST(TraceReader, GivesAnyNumberOfArguments) {
  Words names;
  std::string arguments;
  for (int i = 0; i < 100; ++i) {
    names.push_back(fmt::format("key {}", i));
    arguments += fmt::format(R"(,"key {}":{})", i, 2 * i);
  }
  struct Last : Transcript {
    void event(const trace::Event& event) override { said.emplace_back(event.arguments[99]); }
  } last;
  const std::vector<std::string_view> wanted(names.begin(), names.end());
  const trace::Keys many{wanted, {}};
  trace::Reader reader(many, last);
  reader.read("[" + event("a", R"(,"args":{"x":1)" + arguments + "}") + "]");
  reader.finish();
  EXPECT_THAT(last.said, ElementsAre("198", "end"));
}

}  // namespace perfhost::test::trace_test
