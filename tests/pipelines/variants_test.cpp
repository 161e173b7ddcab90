// Logs as people bring them: each form of each sample gives the records of the clean file, or else
// a message.
#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <perfhost/text.hpp>

#include "support/changes.hpp"

namespace perfhost::test::variants_test {

using ::testing::IsSubsetOf;

struct Sample {
  const char* parser;
  const char* file;
  const char* time = nullptr;  ///< as one record prints its time, if any does
  const char* name = nullptr;  ///< as one record prints its `name` or `impl`
  char separator = 0;          ///< of its tables
};

/// What programs print to a console.
const Sample logs[]{
    {"onednn_parser", "onednn_resnet18.log", "8.18213", "jit:avx2"},
    {"onednn_parser", "onednn_graph_conv.log"},
    {"rocblas_parser", "rocblas_calls_synthetic.log"},
    {"rocblas_parser", "rocblas_results_synthetic.log", "301.7", nullptr, ','},
    {"hipblaslt_parser", "hipblaslt_calls_synthetic.log"},
    {"hipblaslt_parser", "hipblaslt_results_synthetic.log", "41.8", "MT64x16x256", ','},
    {"tensile_parser", "tensile_client_synthetic.log", "228.9", "MT128x128x64", ','},
    {"miopen_parser", "miopen_commands_synthetic.log"},
    {"miopen_parser", "miopen_driver_synthetic.log", "0.035800", "ImplicitGemmFwd"},
    {"openvino_parser", "openvino_counters_synthetic.csv", "0.610", "stem/conv", ';'},
    {"tflite_parser", "tflite_keyword_synthetic.log", "0.412", "keyword/top_k", '\t'}};

/// What they write to a file, and sometimes to a console.
const Sample documents[]{
    {"csv_parser", "csv_layers_synthetic.csv", "7033", "mlp_up"},
    {"onnxruntime_parser", "onnxruntime_resnet18.json", "13475", "/relu/Relu_output_0"},
    {"pytorch_parser", "pytorch_training.json.gz"}};

using Forms = std::map<std::string, Change>;

const Forms file_forms{
    {"crlf", each_line("{0}\r\n")},
    {"utf-8 mark", [](const std::string& text) { return "\xEF\xBB\xBF" + text; }},
    {"utf-16", through("sed 's/$/\\r/' | iconv -f UTF-8 -t UTF-16")},
    {"no final newline", [](const std::string& text) { return text.substr(0, text.size() - 1); }},
    {"two gzip members", through("head -c 150 in | gzip -1; tail -c +151 in | gzip -1")},
    {"blank lines", each_line("{0}\n\n")},
    {"trailing spaces", each_line("{0} \n")},
    {"title", [](const std::string& text) { return "Tuesday's run, second try\n\n" + text; }},
    {"dossier d'été/à lire", std::identity()}};

const Forms console_forms{
    {"colours", each_line("\x1b[32m{0}\x1b[0m\n")},
    {"mpirun", each_line("[1,0]<stdout>:{0}\n")},
    {"mpirun, late",
     [](const std::string& text) {
       return std::string(5000, '\n') + each_line("[0] {0}\n")(text);
     }},
    {"srun", each_line(" 0: {0}\n")},
    {"pdsh", each_line("GPU_node01: {0}\n")},
    {"mpirun, timestamps", each_line("Thu Jan  2 03:04:05 2025<stdout>:{0}\n")},
    {"mpirun, timestamps and tags", each_line("Thu Jan  2 03:04:05 2025[1,0]<stdout>:{0}\n")},
    {"mpirun 5", each_line("[Thu Jan  2 03:04:05 2025][1,0][node01:4000]<stdout>: {0}\n")},
    {"ray", each_line("(MapWorker(MapBatches(Predict)) pid=100) {0}\n")},
    {"buildkite", each_line("\x1b_bk;t=1700000000000\a{0}\n")},
    {"journalctl, iso", each_line("2025-01-02T03:04:05+0000 host python3.11[100]: {0}\n")},
    {"docker compose, attached",
     [](const std::string& text) {
       return "Attaching to web-1\n" + each_line("web-1  | {0}\n")(text);
     }},
    {"torchrun", each_line("[default0]:{0}\n")},
    {"docker compose", each_line("web-1  | {0}\n")},
    {"docker json",
     [](const std::string& text) {
       return each_line("{{\"log\":\"{0}\\n\",\"stream\":\"stdout\"}}\n")(
           replaced(replaced(text, "\"", "\\\""), "\t", "\\t"));
     }},
    {"kubernetes", each_line("2025-01-01T10:00:00.123456789+01:00 stdout F {0}\n")},
    {"kubectl", each_line("[pod/bench-1/app] {0}\n")},
    {"journalctl", each_line("Jan 01 10:00:00 host bench[123]: {0}\n")},
    {"github", each_line("bench\tRun it\t2025-01-01T10:00:00.1234567Z {0}\n")},
    {"gitlab", each_line("2025-01-01T10:00:00.123456Z 01O {0}\n")},
    {"jenkins", each_line("[2025-01-01T10:00:00.123Z] {0}\n")},
    {"prefixes on the program's lines", each_line("{0}\n[rank0]: loss 0.5\n[rank1]: loss 0.6\n")},
    {"status lines", each_line("1: loss 0.9\r{0}\n")},
    {"srun and NCCL", each_line("0: {0}\n0: [0] NCCL INFO\n")},
    {"shipped without newlines",
     [](const std::string& text) {
       return each_line("{{\"log\":\"{0}\"}}\n")(
           replaced(replaced(text, "\"", "\\\""), "\t", "\\t"));
     }},
    {"a mark on each line", each_line("\xEF\xBB\xBF{0}\n")},
    {"progress counter", each_line("\rtrain: 9it [00:01,  7.10it/s]{0}\n")},
    {"progress bar", each_line("\r 45%|##   | 9/20 [00:01<00:01,  7.10it/s]{0}\n")}};

/// Each record as one text, without the columns that say where it stood.
Words records_of(const Table& table) {
  Words records(table.size());
  for (const std::string& column : table.header()) {
    if (column == "source" || column == "line") continue;
    const Words cells = table.column(column);
    for (std::size_t row = 0; row < cells.size(); ++row) {
      if (!cells[row].empty()) records[row].append(column).append("=").append(cells[row]) += ' ';
    }
  }
  return records;
}

/// What a total is made of.
Words measurements_of(const Table& table) {
  Words all;
  for (std::size_t row = 0; row < table.size(); ++row) {
    all.push_back(fmt::format("{} {} {} x {}", table.text(row, "direction"),
                              table.text(row, "shape"), table.text(row, "time_ms"),
                              table.text(row, "calls")));
  }
  return all;
}

bool complains(const Result& result) {
  return result.status == 1 || (result.status == 0 && contains(result.err, "warning: "));
}

class Variants : public ::testing::TestWithParam<Sample> {
 protected:
  Result read(const std::string& text) const { return run_on_text(stage(GetParam().parser), text); }

  /// All forms are inputs of one run.
  void expect_read_alike(const Forms& forms) const {
    const Folder folder;
    for (const auto& [form, change] : forms) folder.write("logs/" + form, change(clean_text_));
    const Words expected = records_of(clean_);
    for (const char* parser : {"auto", GetParam().parser}) {
      folder.write("p.toml", stage(parser) + stage("csv_sink"));
      const Result result = folder.perfhost({"run", "p.toml", "logs"});
      const Table all = result.csv();
      for (const auto& [form, change] : forms) {
        EXPECT_EQ(records_of(all.where("source", "logs/" + form)), expected)
            << form << " under " << parser << '\n'
            << result.err;
      }
    }
  }

  /// Where the line of a record in the middle of the sample starts.
  std::size_t middle_record() const {
    std::string_view rest = clean_text_;
    for (int line = 1; line < clean_.number(clean_.size() / 2, "line"); ++line) {
      rest = cut(rest, '\n').after;
    }
    return clean_text_.size() - rest.size();
  }

  const std::string clean_text_ = through("gzip -dcf")(read_file(sample(GetParam().file)));
  const Table clean_ = read(clean_text_).csv();
};

class ConsoleVariants : public Variants {};

TEST_P(Variants, FilesAreReadAlike) { expect_read_alike(file_forms); }

TEST_P(Variants, ACutGivesNoWrongNumberUnannounced) {
  const std::size_t begin = middle_record();
  const std::size_t size = clean_text_.find('\n', begin) - begin;
  for (const std::size_t kept : {size / 4, size / 2, size - 5, size - 1}) {
    const Result result = read(clean_text_.substr(0, begin + kept));
    if (complains(result)) continue;
    EXPECT_THAT(measurements_of(result.csv()), IsSubsetOf(measurements_of(clean_))) << kept;
  }
}

TEST_P(Variants, ALostNewlineChangesNothingUnannounced) {
  const std::size_t begin = middle_record();
  for (const std::size_t newline : {begin - 1, clean_text_.find('\n', begin)}) {
    const Result result = read(std::string(clean_text_).erase(newline, 1));
    if (complains(result)) continue;
    EXPECT_EQ(records_of(result.csv()), records_of(clean_)) << newline;
  }
}

TEST_P(Variants, ALongLineIsReadOrNamed) {
  for (const std::size_t size : {140'000, 1'400'000}) {
    const Result result = read(std::string(clean_text_).insert(middle_record(), size, ' '));
    EXPECT_LT(result.err.size(), 2000);
    if (complains(result)) continue;
    EXPECT_EQ(records_of(result.csv()), records_of(clean_)) << size;
  }
}

TEST_P(ConsoleVariants, PrefixesAndColoursAreReadAlike) { expect_read_alike(console_forms); }

TEST_P(ConsoleVariants, InterleavedRanksAreScopes) {
  const Table both = read(each_line("[1,0]<stdout>:{0}\n[1,1]<stdout>:{0}\n")(clean_text_)).csv();
  EXPECT_EQ(both.size(), 2 * clean_.size());
  for (const char* rank : {"rank 0", "rank 1"}) {
    EXPECT_EQ(measurements_of(both.where("scope", rank)), measurements_of(clean_));
  }
}

TEST_P(ConsoleVariants, NestedPrefixesAndProgressBarsKeepProcessesApart) {
  using Case = std::pair<const char*, Words>;
  for (const auto& [pattern, scopes] :
       {Case{"0: [default0]:{0}\n1: [default0]:{0}\n", {"rank 0/rank 0", "rank 1/rank 0"}},
        Case{"0: [rank0]:{0}\n0: [rank1]:{0}\n", {"rank 0/rank 0", "rank 0/rank 1"}},
        Case{"[default0]:[rank8]: {0}\n[reader0]:{0}\n", {"rank 0/rank 8", "reader 0"}},
        Case{"[pod/a/c] (W pid=7) {0}\n[pod/b/c] (W pid=7) {0}\n",
             {"pod/a/c/W pid=7", "pod/b/c/W pid=7"}},
        Case{"avx2\tRun\t2025-01-02T03:04:05.1Z {0}\namx\tRun\t2025-01-02T03:04:05.1Z {0}\n",
             {"avx2", "amx"}},
        Case{"0: \r 45%|## | 9/20 [00:01<00:01,  7.10it/s]{0}\n1: {0}\n", {"rank 0", "rank 1"}}}) {
    const Table both = read(each_line(pattern)(clean_text_)).csv();
    for (const std::string& scope : scopes) {
      EXPECT_EQ(measurements_of(both.where("scope", scope)), measurements_of(clean_)) << scope;
    }
  }
}

TEST_P(ConsoleVariants, WhatRayLeftOutIsNamed) {
  const Result result =
      read(each_line("(W pid=1) {0} [repeated 3x across cluster]\n")(clean_text_));
  EXPECT_EQ(records_of(result.csv()), records_of(clean_));
  EXPECT_THAT(result.err, HasSubstr("RAY_DEDUP_LOGS=0"));
}

TEST_P(ConsoleVariants, AnArchiveAfterPlainTextIsNamed) {
  const Result result = read(through("cat in; gzip -1 < in")(clean_text_));
  EXPECT_THAT(result.err, HasSubstr("an archive starts here"));
}

TEST_P(Variants, LinesThatAContainerSplitAreJoinedOrNamed) {
  std::string text;
  for (std::string_view rest = clean_text_; !rest.empty(); rest = cut(rest, '\n').after) {
    const std::string_view line = cut(rest, '\n').before;
    const std::size_t end = line.size() > 40 ? line.size() - 2 : 0;
    if (end > 0) text += fmt::format("2025-01-02T03:04:05.1Z stdout P {}\n", line.substr(0, end));
    text += fmt::format("2025-01-02T03:04:05.1Z stdout F {}\n", line.substr(end));
  }
  const Result result = read(text);
  if (GetParam().parser == std::string_view("onednn_parser")) {  // it reads chunks independently
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr("partial line"));
  } else {
    EXPECT_EQ(records_of(result.csv()), records_of(clean_));
  }
}

TEST_P(ConsoleVariants, InterleavedHostsAreScopes) {
  const std::string set_up = each_line("Collecting{0}\n")(std::string(300, '\n'));
  const Table both = read(set_up + each_line("10.0.0.1: {0}\ngpu-2: {0}\n")(clean_text_)).csv();
  EXPECT_EQ(both.size(), 2 * clean_.size());
  for (const char* host : {"10.0.0.1", "gpu-2"}) {
    EXPECT_EQ(measurements_of(both.where("scope", host)), measurements_of(clean_));
  }
}

TEST_P(ConsoleVariants, NumberedStepsAreNoHosts) {
  std::string steps;
  for (int step = 0; step < 70'000; ++step) steps += fmt::format("step{}: loss 0.5\n", step);
  const std::string first_steps = steps.substr(0, steps.find("step300:"));
  EXPECT_EQ(records_of(read(first_steps + clean_text_ + steps).csv()), records_of(clean_));
}

class DocumentVariants : public Variants {};

TEST_P(DocumentVariants, PrefixesAndColoursAreReadAlike) {
  Forms forms = console_forms;
  for (const char* form :
       {"mpirun, late", "prefixes on the program's lines", "progress bar", "progress counter",
        "a mark on each line", "status lines", "srun and NCCL"})
    forms.erase(form);
  expect_read_alike(forms);
}

TEST_P(DocumentVariants, MayFollowTheProseOfSeveralRanks) {
  const std::string prose = each_line("[rank0]: {0}\n[rank1]: {0}\n")(std::string(15, '\n'));
  const Change with_words = through("sed 's/$/" + std::string(150, 'x') + "/'");
  EXPECT_EQ(records_of(read(with_words(prose) + clean_text_).csv()), records_of(clean_));
}

TEST_P(DocumentVariants, ASecondRankIsRefused) {
  const std::string first = each_line("[0] {0}\n")(clean_text_ + std::string(2000, '\n'));
  for (const std::string& text : {first + each_line("[1] {0}\n")(clean_text_),
                                  each_line("node1: {0}\nnode2: {0}\n")(clean_text_)}) {
    const Result result = run_on_text(stage("auto"), text);
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr("line prefixes name other ranks than"));
  }
}

class TimeVariants : public Variants {};

TEST_P(TimeVariants, ImpossibleTimesAreLeftOutAndNamed) {
  const std::string time = GetParam().time;
  for (const std::string& impossible : Words{"-" + time, "inf", "nan"}) {
    const Result result = read(replaced(clean_text_, time, impossible));
    EXPECT_TRUE(complains(result)) << impossible;
    EXPECT_LE(result.csv().size(), clean_.size());
    for (const std::string& cell : result.csv().column("time_ms")) {
      EXPECT_TRUE(cell.empty() || is_digit(cell.front())) << cell;
    }
  }
}

class NameVariants : public Variants {};

TEST_P(NameVariants, Latin1BecomesUtf8) {
  const std::string name = GetParam().name;
  const Result result = read(replaced(clean_text_, name, name + "\xE9"));
  EXPECT_THAT(result.out, HasSubstr(name + "é"));
  EXPECT_EQ(measurements_of(result.csv()), measurements_of(clean_));
}

class TableVariants : public Variants {};

TEST_P(TableVariants, OtherSeparatorsAndDecimalCommasGiveTheSameNumbers) {
  // Quoted cells and lines of prose keep their punctuation.
  const auto separated = [&](std::string_view separator, std::string_view more = {}) {
    return through(fmt::format(
        R"(sed -E '/({0}.*){{4}}/{{ :a; s/("\([^)]*),/\1\x01/; ta; s/{0}/{1}/g; {2} s/\x01/,/g }}')",
        GetParam().separator, separator, more))(clean_text_);
  };
  for (const std::string& text : {separated(";"), separated("\t"), separated(" | "),
                                  separated(";", R"(s/([0-9])\.([0-9])/\1,\2/g;)")}) {
    EXPECT_EQ(measurements_of(run_on_text(stage("auto"), text).csv()), measurements_of(clean_))
        << text;
  }
}

auto samples_with(auto member) {
  std::vector<Sample> chosen(std::begin(logs), std::end(logs));
  chosen.insert(chosen.end(), std::begin(documents), std::end(documents));
  std::erase_if(chosen, [&](const Sample& sample) { return !(sample.*member); });
  return ::testing::ValuesIn(chosen);
}

std::string name_of(const ::testing::TestParamInfo<Sample>& info) {
  return std::string(cut(info.param.file, '.').before);
}

void PrintTo(const Sample& sample,
             std::ostream* out) {  // NOLINT(*-identifier-naming): GoogleTest's
  *out << sample.file;
}

INSTANTIATE_TEST_SUITE_P(, Variants, samples_with(&Sample::file), name_of);
INSTANTIATE_TEST_SUITE_P(, ConsoleVariants, ::testing::ValuesIn(logs), name_of);
INSTANTIATE_TEST_SUITE_P(, DocumentVariants, ::testing::ValuesIn(documents), name_of);
INSTANTIATE_TEST_SUITE_P(, TimeVariants, samples_with(&Sample::time), name_of);
INSTANTIATE_TEST_SUITE_P(, NameVariants, samples_with(&Sample::name), name_of);
INSTANTIATE_TEST_SUITE_P(, TableVariants, samples_with(&Sample::separator), name_of);

TEST(PartlyDecoratedTables, AreRefusedWithTheCause) {
  for (const char* form : {"colours", "mpirun", "docker compose", "docker json", "progress bar"}) {
    const Result result = run_on_text(
        stage("csv_parser"), console_forms.at(form)("name,op,time_ms\n") + "qkv,matmul,5\n");
    EXPECT_EQ(result.status, 1) << form;
    EXPECT_THAT(result.err, HasSubstr("colour codes or a launcher's prefix")) << form;
  }
}

}  // namespace perfhost::test::variants_test
