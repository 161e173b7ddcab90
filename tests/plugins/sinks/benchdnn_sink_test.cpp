#include <perfhost/text.hpp>
#include <set>

#include "support/run.hpp"

namespace perfhost::test::benchdnn_sink_test {

const std::string exec = "onednn_verbose,v1,primitive,exec,";
const std::string shape = "mb1_ic8oc8_iw9ow9kw3sw1dw0pw1";
const std::string start = "--reset --allow-enum-tags-only=0 --engine=cpu ";

std::string relu(const std::string& size, const std::string& time) {
  return exec + "cpu,eltwise,jit,forward_inference,data:f32::blocked:a::f0,," +
         "alg:eltwise_relu alpha:0 beta:0," + size + ',' + time + '\n';
}

std::string relu_arguments(const std::string& size) {
  return start + "--dir=FWD_I --alg=eltwise_relu --alpha=0 --beta=0 --dt=f32 --tag=a " + size +
         '\n';
}

const std::string copy_line =
    exec + "cpu,reorder,jit,undef,src:f32::blocked:a::f0 dst:s8::blocked:a::f0,,,4,1\n";
const std::string copy_arguments = start + "--sdt=f32 --ddt=s8 --stag=a --dtag=a --strides=: 4\n";

Result convert(const Folder& folder, const std::string& log, const std::string& keys = {}) {
  folder.write("p.toml", stage("onednn_parser") + stage("benchdnn_sink", keys));
  return folder.perfhost({"run", "p.toml", "-"}, log);
}

Result convert(const std::string& log, const std::string& keys = {}) {
  return convert(Folder(), log, keys);
}

std::set<std::string_view> options_in(std::string_view line) {
  std::set<std::string_view> options;
  for (const std::string_view word : words(line)) {
    if (!word.ends_with('=')) options.insert(word);
  }
  return options;
}

void expect_cases(const std::string& path) {
  const Table cases(read_file(path), '\t');
  std::string log;
  for (const std::string& line : cases.column("verbose_line")) log += line + '\n';
  const Result result = convert(log);
  const auto lines = split(trim(result.out), '\n');
  ASSERT_EQ(lines.size(), cases.size()) << result.err;
  for (std::size_t row = 0; row < cases.size(); ++row) {
    EXPECT_EQ(options_in(lines[row]), options_in(cases.text(row, "benchdnn_arguments")));
  }
}

TEST(BenchdnnSink, MatchesARecordedCaseOfEachDriver) {
  expect_cases(source_path("tests/plugins/sinks/benchdnn_cases.tsv"));
}

TEST(BenchdnnSink, MatchesAllRecordedCases) {
  SKIP_WITHOUT_SHARED();
  expect_cases(shared("data/benchdnn/cases.tsv"));
}

TEST(BenchdnnSink, WritesForTheLogsVersionUnlessToldOtherwise) {
  const std::string log =
      "dnnl_verbose,info,oneDNN v2.2.0 (commit a)\n"
      "dnnl_verbose,exec,cpu,convolution,jit,forward_inference,src_u8::blocked:acb:f0 "
      "wei_s8::blocked:Abc8a:f1 bia_f32::blocked:a:f0 dst_f32::blocked:acb:f0,"
      "oscale:2;post_ops:'sum;eltwise_bounded_relu:6;';,alg:convolution_direct,"
      "mb1_ic8oc8_ih1oh1kh1sh1dh0ph0_iw9ow9kw3sw1dw0pw1,1\n";
  const std::string tags = " --stag=acb --wtag=any --dtag=acb --attr-post-ops=sum+";
  EXPECT_EQ(convert(log).out, "--conv " + start + "--dir=FWD_B --alg=direct --cfg=u8s8f32" + tags +
                                  "eltwise_bounded_relu:6.0 --attr-oscale=per_oc:0.5 " + shape +
                                  '\n');
  EXPECT_EQ(convert(log, "version = '3.x'").out,
            "--conv " + start + "--dir=FWD_I --alg=direct --dt=u8:s8:f32 --bia-dt=f32" + tags +
                "eltwise_clip:0.0:6.0 --attr-scales=wei:2 " + shape + '\n');
  EXPECT_THAT(convert(log, "version = '3.11'").out, HasSubstr("--attr-scales=wei:per_oc "));
  EXPECT_EQ(convert(log, "version = 'new'").status, 2);
}

TEST(BenchdnnSink, ConvertsMklDnn) {
  EXPECT_EQ(
      convert("mkldnn_verbose,exec,convolution,jit:avx2,backward_data,fsrc:nCw8c fwei:OIw8i8o "
              "fbia:undef fdst:nCw8c,alg:convolution_direct," +
              shape + ",1\n")
          .out,
      "--conv " + start + "--dir=BWD_D --alg=direct --dt=f32:f32:f32 --bia-dt=undef " +
          "--stag=nCw8c --wtag=OIw8i8o --dtag=nCw8c " + shape + '\n');
}

TEST(BenchdnnSink, SplitsByDriver) {
  const std::string log = relu("8", "1") + copy_line + relu("9", "1");
  const std::string relus = "--eltwise\n" + relu_arguments("8") + relu_arguments("9");
  EXPECT_EQ(convert(log, "split = true").out, relus + "--reorder\n" + copy_arguments);
  const Folder folder;
  convert(folder, log, "split = true\npath = 'o'");
  EXPECT_THAT(folder.files(), ElementsAre("o.eltwise", "o.reorder", "p.toml"));
  EXPECT_EQ(folder.read("o.eltwise"), relus);
}

TEST(BenchdnnSink, BatchFilesNameNoDriver) {
  const Folder folder;
  convert(folder, relu("8", "1") + copy_line, "batch = true\npath = 'o'");
  EXPECT_EQ(folder.read("o.eltwise"), relu_arguments("8"));
  EXPECT_EQ(folder.read("o.reorder"), copy_arguments);
}

TEST(BenchdnnSink, UniqueIsHeaviestFirst) {
  EXPECT_EQ(convert(relu("8", "3") + relu("9", "2") + relu("9", "2"), "unique = true").out,
            "--eltwise " + relu_arguments("9") + "--eltwise " + relu_arguments("8"));
}

TEST(BenchdnnSink, CountsWhatItCannotWrite) {
  const std::string odd = exec + "cpu,gated_mlp,ref,undef,src:f32::blocked:a::f0,,,mb1ic2oc3,1\n";
  const Result result =
      convert(odd + odd + relu("*", "1") + relu("8 --batch=x", "1") + relu("8", "1"));
  EXPECT_EQ(result.out, "--eltwise " + relu_arguments("8"));
  EXPECT_THAT(result.err, HasSubstr("2 no driver for 'gated_mlp'; 1 sizes not in the log; 1 odd"));
}

TEST(BenchdnnCommand, IsTheSameLineAndNullForOtherLibraries) {
  const Table table =
      run_on_text(stage("onednn_parser") + stage("benchdnn_command"), copy_line).csv();
  // csv_sink guards text that starts with a hyphen.
  EXPECT_EQ(table.text(0, "benchdnn_command") + '\n', "'--reorder " + copy_arguments);
  const Table other = run_on_text(stage("acme_parser") + stage("benchdnn_command"),
                                  "acme,run,matmul,f32,2x3:3x4,1\n")
                          .csv();
  EXPECT_EQ(other.text(0, "benchdnn_command"), "");
}

}  // namespace perfhost::test::benchdnn_sink_test
