#include <perfhost/error.hpp>

#include "common/devices/catalog.hpp"
#include "common/devices/device_file.hpp"
#include "common/devices/isa.hpp"
#include "support/run.hpp"

namespace perfhost::test::devices_test {

using namespace devices;

Catalog shipped() { return Catalog(build_path("share/perfhost")); }

const std::string head = "format = 1\nengine = \"gpu\"\n";
const std::string rates = "[macs_per_clock]\nvector = { f32 = 64 }\n";

std::string error_of(const std::string& content) {
  const Folder folder;
  try {
    read_device(folder.write("mine.toml", content));
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

TEST(Devices, EveryShippedNameLeadsToItsDeviceAndEveryFigureHasASource) {
  const auto all = shipped().all();
  ASSERT_GT(all.size(), 30U);
  for (const Device& device : all) {
    EXPECT_EQ(shipped().find(device.name).name, device.name);
    for (const std::string& alias : device.aliases) {
      EXPECT_EQ(shipped().find(alias).name, device.name) << alias;
    }
    const std::string file =
        read_file(build_path("share/perfhost/devices/" + device.name + ".toml"));
    EXPECT_THAT(file, HasSubstr(device.units.empty() ? "peak_tflops = \"" : "macs_per_clock = \""))
        << device.name;
    for (const std::string key : {"cores", "frequency_ghz", "bandwidth_gbps", "link_gbps"}) {
      if (file.find('\n' + key + " = ") == std::string::npos) continue;
      EXPECT_THAT(file, HasSubstr(key + " = \"")) << device.name;
    }
  }
}

TEST(Devices, NamesIgnoreCaseAndPunctuation) {
  EXPECT_EQ(shipped().find("Zen 3").name, "zen3");
  EXPECT_EQ(shipped().find("RX_7900_XTX").name, "rx7900xtx");
  EXPECT_EQ(shipped().find("AMD Instinct MI300X").name, "mi300x");
}

TEST(Devices, MatchesALogsNameOnlyIfItIsThatProduct) {
  const auto match = [](const char* name) {
    const std::vector<Device> found = shipped().match({name});
    return found.size() == 1 ? found.front().name : "";
  };
  EXPECT_EQ(match("AMD Instinct MI300X"), "mi300x");
  EXPECT_EQ(match("AMD Instinct MI250X"), "mi250x");
  EXPECT_EQ(match("NVIDIA A100-SXM4-40GB"), "a100-40gb");
  EXPECT_EQ(match("NVIDIA A100-SXM4-80GB"), "a100");
  EXPECT_EQ(match("Intel(R) Arc(TM) A770 Graphics"), "arc-a770");
  for (const char* other : {"NVIDIA A10G", "NVIDIA H800 PCIe", "NVIDIA GeForce RTX 4090 Laptop GPU",
                            "NVIDIA GH200", "AMD Radeon Graphics", "AMD Instinct MI250X/MI250",
                            "Intel(R) Arc(TM) A770M Graphics", ""}) {
    EXPECT_EQ(match(other), "") << other;
  }
}

// Users keep such files, so this text must never need a change.
TEST(Devices, ReadsFormat1WithAMarkCrlfAndLatin1) {
  const Folder folder;
  const Device device = read_device(folder.write(
      "my box.toml",
      "\xEF\xBB\xBF"
      "format = 1\r\ndescription = \"caf\xE9\"\r\nengine = \"cpu\"\r\nisa = \"avx512\"\r\n"
      "doubt = \"none\"\r\naliases = [\"box\"]\r\nlog_names = [\"*box*\"]\r\ncores = 4\r\n"
      "frequency_ghz = 2.5\r\nbandwidth_gbps = 50\r\ncore_bandwidth_gbps = 20\r\n"
      "[macs_per_clock]\r\navx2 = { f32 = 16, frequency_ghz = 2 }\r\n[sources]\r\ncores = \"me\""));
  for (const Device& read :
       {device, read_device(folder.write("copy.toml", format_device(device)))}) {
    EXPECT_EQ(read.description, "café");
    EXPECT_EQ(read.isa, "avx512_core");
    EXPECT_EQ(read.frequency_ghz, 2.5);
    EXPECT_EQ(read.bandwidth_for(2), 40);
    EXPECT_EQ(read.bandwidth_for(3), 50);
    EXPECT_EQ(read.units.at(0).macs_per_clock.at("f32"), 16);
    EXPECT_EQ(read.units.at(0).frequency_ghz, 2);
  }
}

TEST(Devices, FaultsInAFileAreGivenWithTheirLine) {
  EXPECT_THAT(error_of(head + "cores = = 4\n"), HasSubstr("mine.toml:3: "));
  EXPECT_THAT(error_of(head + "core = 4\n" + rates), HasSubstr("mine.toml:3: unknown key 'core'"));
  for (const std::string value : {"0", "-1", "nan", "inf", "\"4\"", "true"}) {
    EXPECT_THAT(error_of(head + "cores = " + value + '\n' + rates),
                HasSubstr("mine.toml:3: 'cores' must be a number"));
  }
  EXPECT_THAT(error_of(head + rates + "matrix = { fp16 = 1 }\n"),
              HasSubstr("mine.toml:5: unknown key 'fp16'"));
  EXPECT_THAT(error_of(head + "[macs_per_clock]\nf32 = 1\n"), HasSubstr("mine.toml:4: each line"));
  EXPECT_THAT(error_of(head), HasSubstr("has no 'macs_per_clock'"));
  EXPECT_THAT(error_of(""), HasSubstr("has no 'format'"));
  EXPECT_THAT(error_of("format = 3\nnovelty = 1\n"),
              HasSubstr("mine.toml:1: the file has format 3"));
  EXPECT_THAT(error_of(head + "peak_tflops = 5\n"),
              HasSubstr("mine.toml:3: 'peak_tflops' must be like"));
  EXPECT_THAT(error_of(head + "[peak_tflops]\nfp4 = 5\n"),
              HasSubstr("mine.toml:4: unknown key 'fp4'"));
  EXPECT_THAT(error_of("\xFF\xFEx"), HasSubstr("UTF-16"));
  EXPECT_THAT(error_of(std::string(100'000, '#')), HasSubstr("too large"));
}

TEST(Devices, IsasIncludeWhatTheyExtend) {
  EXPECT_TRUE(includes(*find_isa("amx"), *find_isa("SSE4.1")));
  EXPECT_FALSE(includes(*find_isa("avx2"), *find_isa("avx512")));
  EXPECT_FALSE(includes(*find_isa("sve_256"), *find_isa("avx")));
  EXPECT_EQ(find_isa("mmx"), nullptr);
}

}  // namespace perfhost::test::devices_test
