#include "sink_support.hpp"

namespace perfhost::test::json_sink_test {

TEST(JsonSink, WritesAnObjectForEachRecord) {
  const Result result = run_sink("json_sink", "columns = ['op', 'calls', 'x', 'ok']",
                                 "op,calls,x,ok\nadd,3,0.25,true\n,1,inf,\n");
  EXPECT_EQ(result.out, R"({"op":"add","calls":3,"x":0.25,"ok":true}
{"op":null,"calls":1,"x":null,"ok":null}
)");
}

TEST(JsonSink, EscapesText) {
  const Result result =
      run_sink("json_sink", "columns = ['name']", "name,x\n\"\"\"\\\n\x1b\u009b\u00b5<\",1\n");
  EXPECT_EQ(result.out, "{\"name\":\"\\\"\\\\\\u000a\\u001b\\u009b\u00b5\\u003c\"}\n");
}

}  // namespace perfhost::test::json_sink_test
