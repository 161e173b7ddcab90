#include "support/run.hpp"

namespace perfhost::test::dnnl_graph_verbose_test {

Result summarise(const Words& flags) {
  const std::string sum = ",cpu,sum,ref,undef,src_f32::blocked:a:f0,,,8,";
  const std::string partition = ",cpu,7,relu,,in0_f32:0:strided:undef:8:1,dnnl_backend,";
  const Folder folder;
  folder.write("a.log", "dnnl_verbose,exec" + sum + "8\nbegin\ndnnl_verbose,create:cache_miss" +
                            sum + "100\ndnnl_verbose,exec" + sum + "1\nonednn_verbose,exec" + sum +
                            "1.5\ndnnl_graph_verbose,exec" + partition +
                            "3\ndnnl_graph_verbose,compile:cache_miss" + partition + "20.5\n");
  Words arguments{"run", "dnnl_graph_verbose", "-f", "a.log"};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  return folder.perfhost(arguments);
}

TEST(DnnlGraphVerbose, CountsExecutionsAfterTheDelimiter) {
  EXPECT_EQ(summarise({"-t", "dnnl", "--delimiter", "begin"}).out,
            "      sum (ms)  count  mean (ms)\n"
            "name                            \n"
            "sum        2.5      2       1.25\n");
  EXPECT_THAT(summarise({"--verbose_type", "dnnl", "--delimiter", ""}).out,
              HasSubstr("10.5      3"));
}

TEST(DnnlGraphVerbose, KeepsCompilationApart) {
  EXPECT_EQ(summarise({"-t", "graph"}).out,
            "                    sum (ms)  count  mean (ms)\n"
            "name                                          \n"
            "compile:cache_miss      20.5      1       20.5\n"
            "exec                     3.0      1        3.0\n");
}

TEST(DnnlGraphVerbose, PrintsWhatTheScriptPrints) {
  SKIP_WITHOUT_SHARED();
  const Result result =
      Folder().perfhost({"run", "dnnl_graph_verbose", "-f",
                         shared("data/recorded/onednn2.3_direct_v1.log"), "-t", "dnnl"});
  EXPECT_EQ(result.out,
            read_file(shared("data/expected/dnnl_graph_verbose.onednn2.3_direct_v1.txt")));
}

TEST(DnnlGraphVerbose, WritesCsvUnderTheRecordsNames) {
  EXPECT_EQ(summarise({"--format", "csv"}).out, "name,total_ms,calls,time_ms\nsum,10.5,3,3.5\n");
}

}  // namespace perfhost::test::dnnl_graph_verbose_test
