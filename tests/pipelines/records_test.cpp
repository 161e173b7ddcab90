#include "support/run.hpp"

namespace perfhost::test::records_test {

TEST(Records, GivesOnlyTheEventsAskedForAlsoIfTheParserHasNoSuchOption) {
  const auto names = [](const std::string& events) {
    const std::string table = "name,event,time_ms\na,exec,1\nb,create,2\nc,exec,3\n";
    return Folder()
        .perfhost({"run", "records", "-", "--events", events}, table)
        .csv()
        .column("name");
  };
  EXPECT_THAT(names("create"), ElementsAre("b"));
  EXPECT_THAT(names("exec,create"), ElementsAre("a", "b", "c"));
  EXPECT_THAT(names("note"), ElementsAre());
}

}  // namespace perfhost::test::records_test
