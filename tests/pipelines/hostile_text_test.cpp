// Names from a log, and the names of logs, stay text all the way through the shipped pipelines.
// Each sink's own test covers the escaping of its format.
#include <perfhost/text.hpp>

#include "support/run.hpp"

namespace perfhost::test::hostile_text_test {

using ::testing::ContainsRegex;

TEST(HostileText, NoControlCharacterReachesTheTerminal) {
  const std::string name = "a\x1b[2J\x1b]0;title\a\u009b31m";
  std::string table = "op,name,impl,scope,shape,library,device_name,time_ms\n";
  for (int cell = 0; cell < 7; ++cell) table += name + ',';
  const Folder folder;
  const std::string log = folder.write(name + ".csv", table + "1\n");
  for (const Words& command : std::vector<Words>{{"run", "summary", log},
                                                 {"run", "layers", log},
                                                 {"run", "advise", log},
                                                 {"run", "roofline", log},
                                                 {"run", "compare", log, log},
                                                 {"run", "records", log, "--format", "table"}}) {
    const Result result = folder.perfhost(command);
    EXPECT_EQ(result.status, 0) << result.err;
    for (const char* control : {"\x1b", "\a", "\u009b"}) {
      EXPECT_THAT(result.out + result.err, Not(HasSubstr(control))) << command[1];
    }
  }
}

TEST(HostileText, NoFieldOfALogAddsABenchdnnArgument) {
  const std::string record =
      "onednn_verbose,v1,primitive,exec,cpu,eltwise,jit,forward_inference,data:f32::blocked:a::f0,"
      "attr-post-ops:sum:2,alg:eltwise_relu alpha:0 beta:0,8,1\n";
  std::string log = record;
  for (const char* text : {" --batch=x", "\t--batch=x", ";batch", "$(batch)", "`batch`"}) {
    for (std::size_t at = record.find("cpu"); at < record.size(); ++at) {
      if (contains(",: ", record.substr(at, 1))) log += std::string(record).insert(at, text);
    }
  }
  const Folder folder;
  folder.write("p.toml", stage("onednn_parser") + stage("benchdnn_sink"));
  const Result result = folder.perfhost({"run", "p.toml", "-"}, log);
  EXPECT_THAT(result.out, HasSubstr("--attr-post-ops=sum:2"));
  EXPECT_THAT(result.out, Not(ContainsRegex("batch|[;$`\t]")));
}

TEST(HostileText, TheNameOfAnInputIsNeverExpandedInAnOutputPath) {
  const Folder folder;
  folder.write("p.toml", "for_each = 'file'\n" + stage("auto") +
                             stage("csv_sink", "path = 'out/${stem}/records.csv'"));
  for (const std::string stem : {"${dir}", "$(touch x);*", "-", ".."}) {
    const std::string log = folder.write("logs/" + stem + ".log", "op,time_ms\na,1\n");
    folder.perfhost({"run", "p.toml", log});
  }
  Words written = folder.files();
  std::erase_if(written, [](const std::string& file) { return file.starts_with("logs/"); });
  EXPECT_THAT(written, ::testing::IsSupersetOf({"out/${dir}/records.csv", "out/-/records.csv",
                                                "out/$(touch x);*/records.csv"}));
  EXPECT_FALSE(folder.has("x"));
  EXPECT_FALSE(folder.has("records.csv"));
}

}  // namespace perfhost::test::hostile_text_test
