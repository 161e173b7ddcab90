// How a pipeline's flags choose among its settings.
#include "host/acme.hpp"

namespace perfhost::test::choices_test {

TEST(Override, ReplacesAKeyOnlyIfItsParameterIsSet) {
  const Bench bench("[params]\nshow = { type = 'list' }\n" + stage("acme_parser") +
                    csv_sink("'op'", "override = { columns = '${show}' }"));
  EXPECT_EQ(bench.run().out, "op\nmatmul\nmatmul\nreorder\n");
  EXPECT_EQ(bench.run({"a.log", "--show", "time_ms"}).out, "time_ms\n1\n2\n4\n");
}

TEST(ExtensionOf, ChoosesTheFormatUnlessTheUserDoes) {
  const Bench bench(
      "[params]\nout = { default = '-' }\n"
      "kind = { default = 'csv', choices = ['csv', 'json'], extension_of = 'out' }\n" +
      stage("acme_parser") + stage("${kind}_sink", "path = '${out}'\ncolumns = ['op']"));
  const auto first_byte = [&](const std::string& file, const std::string& flags = "") {
    return bench.shell("perfhost run p.toml a.log --out " + file + flags + " && gzip -cdf " + file)
        .out.substr(0, 1);
  };
  for (const char* file : {"a.json", "a.JSONL", "a.json.gz"}) EXPECT_EQ(first_byte(file), "{");
  for (const char* file : {"a.csv", "a.txt", "a"}) EXPECT_EQ(first_byte(file), "o");
  EXPECT_EQ(first_byte("b.json", " --kind csv"), "o");
  expect_said(bench.run({"a.log", "--out", "a.pdf"}), 2, {"'a.pdf'", "(csv, json)", "--kind"});
  EXPECT_FALSE(bench.has("a.pdf"));
}

}  // namespace perfhost::test::choices_test
