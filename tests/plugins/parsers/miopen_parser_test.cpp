#include "support/run.hpp"

namespace perfhost::test::miopen_parser_test {

const std::string driver = "./bin/MIOpenDriver ";
const std::string sizes = " -n 4 -c 16 -H 20 -W 28 -k 32 -y 3 -x 3 -p 1 -q 1";
const std::string shape = "mb4_ic16oc32_ih20oh20kh3sh1dh0ph1_iw28ow28kw3sw1dw0pw1";

Result parse(const std::string& text) {
  return run_on_text(stage("auto") + stage("conv_shape_extractor"), text);
}

TEST(MiopenCommands, GiveACallForEachDirection) {
  const std::string conv = driver + "conv" + sizes;
  const auto directions = [](const std::string& text) {
    return parse(text + "\n").csv().where("shape", shape).column("direction");
  };
  EXPECT_THAT(directions(conv), ElementsAre("forward", "backward_data", "backward_weights"));
  EXPECT_THAT(directions(conv + " -F 5"), ElementsAre("forward", "backward_weights"));
  EXPECT_THAT(directions("miopenConvolutionBackwardData: " + conv), ElementsAre("backward_data"));
}

TEST(MiopenCommands, LeaveOutSearchesAndThreadIds) {
  const std::string conv = driver + "convbfp16" + sizes + " -F 1 -i 50\n";
  const Table records = parse("MIOpen(HIP): Command [LogCmdFindConvolution] " + conv +
                              "miopenFindConvolutionForwardAlgorithm: " + conv +
                              "4242 MIOpen(HIP): Command [LogCmdConvolution] " + conv +
                              "     12 MIOpen(HIP): Command [LogCmdConvolution] " + conv)
                            .csv();
  EXPECT_THAT(records.column("calls"), ElementsAre("1", "12"));
  EXPECT_EQ(records.text(0, "dtype"), "bf16");
}

TEST(MiopenCommands, AreWrittenInTheCommonNotation) {
  const std::pair<std::string, std::string> cases[]{
      {"conv -n 1 -c 8 -k 8 -g 2 -H 9 -W 9 -u 2 -l 2 --conv_stride_d 0",
       "g2mb1_ic8oc8_ih9oh3kh3sh2dh1ph0_iw9ow7kw3sw1dw0pw0"},
      {"conv -n 1 -c 2 -k 4 -H 5 -W 5 -u 2 -v 2 -p 1 -q 1 -Y 1 -m trans",
       "mb1_ic2oc4_ih5oh10kh3sh2dh0ph1_iw5ow9kw3sw2dw0pw1"},
      {"conv --batchsize 1 --spatial_dim 3 --in_d 4 --in_h 5 --in_w 6 --pad_mode same",
       "mb1_ic3oc32_id4od4kd3sd1dd0pd1_ih5oh5kh3sh1dh0ph1_iw6ow6kw3sw1dw0pw1"},
      {"poolfp16 -M 0 --input 2x8x6x6,288x36x6x1 -y 2 -x 2 -u 2 -v 2 -m max",
       "mb2ic8_ih6oh3kh2sh2dh0ph0_iw6ow3kw2sw2dw0pw0"},
      {"bnorm -n 2 -c 8 -H 6 -W 7 -m 1 -b 0", "mb2ic8ih6iw7"},
      {"CBAInfer -n 2 -c 8 -H 6 -W 7", ""}};
  for (const auto& [command, expected] : cases) {
    EXPECT_THAT(parse(driver + command + " -F 1\n").csv().column("shape"), ElementsAre(expected));
  }
}

TEST(MiopenCommands, WithImpossibleSizesAreRejected) {
  for (const std::string flags : {"-u 0", "-H 1", "-g 2", "-n 99999999999", "-F 9", "-k"}) {
    const Result result = parse(driver + "conv " + flags + "\n");
    EXPECT_EQ(result.status, 1) << flags;
    EXPECT_THAT(result.err, HasSubstr(":1:"));
  }
}

TEST(MiopenOutput, TakesTheShapeFromTheCommandAndNotFromStats) {
  const Table records =
      parse("MIOpenDriver conv" + sizes + " -F 2 -t 1\n" +
            "MIOpen Backward Data Conv. Algorithm: 1, Solution: 86/Naive\n"
            "GPU Kernel Time Backward Data Conv. Elapsed: 0.020000 ms (average)\n"
            "stats: name, n, c, ho, wo, x, y, k\nstats: bwdd-conv3x3u1, 4, 16, 3, 3, 32, 20, 28\n"
            "GPU Kernel Time Backward Bias Conv. Elapsed: 0.500000 ms\n")
          .csv();
  EXPECT_THAT(records.column("shape"), ElementsAre(shape));
  EXPECT_EQ(records.text(0, "time_ms"), "0.02");
  EXPECT_EQ(records.text(0, "flops"), "20643840");
  EXPECT_EQ(records.text(0, "impl"), "Naive");
}

TEST(MiopenOutput, NeverGivesATimeToAnEarlierCommand) {
  const std::string time = "GPU Kernel Time Forward Conv. Elapsed: 0.5 ms (average)\n";
  const Result result =
      parse(driver + "conv" + sizes + "\n" + time + driver + "conv -u 0\n" + time);
  EXPECT_EQ(result.csv().size(), 1U);
  EXPECT_THAT(result.err, HasSubstr("time without a command"));
}

TEST(MiopenOutput, KeepsATimeThatIsJoinedToTheNextCommand) {
  const std::string run =
      driver + "conv" + sizes + "\nGPU Kernel Time Forward Conv. Elapsed: 0.5 ms (average)";
  EXPECT_THAT(parse(run + run + "\n").csv().column("time_ms"), ElementsAre("0.5", "0.5"));
}

TEST(MiopenPublic, AgreeWithTheDriver) {
  SKIP_WITHOUT_SHARED();
  const auto read = [](const std::string& name) {
    return parse(read_file(shared("data/public/rocm/" + name))).csv();
  };
  const Table old = read("synthetic_miopen_output_old_bwd.txt");
  EXPECT_THAT(old.column("shape"), ElementsAre(shape, shape));
  EXPECT_THAT(old.column("time_ms"), ElementsAre("0.02", "0.04"));
  EXPECT_THAT(read("miopen_output_fwd.txt").column("flops"), ElementsAre("236760072192"));
  EXPECT_EQ(read("miopen_cmds_resnext_old_prefix.txt").size(), 72U - 19U);
  EXPECT_EQ(read("miopen_cmds_resnet50_long_flags.txt").size(), 150U);
  EXPECT_EQ(read("miopen_cmds_googlenet_pool.txt").where("op", "pooling").size(), 11U);
}

}  // namespace perfhost::test::miopen_parser_test
