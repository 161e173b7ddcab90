// The work of LLM servers and of compiled models: their own operators, replayed graphs, and
// operators that only the user can describe.
#include <perfhost/text.hpp>

#include "support/gpu_job.hpp"

namespace perfhost::test::serving_work_test {

using pytorch_trace::span;

/// `tensors` are bf16, and scalars follow them.
std::string arguments(const Words& tensors, const Words& scalars = {}) {
  std::string dims, types, values;
  const auto add = [&](const std::string& sizes, const char* type, const std::string& value) {
    const char* const comma = dims.empty() ? "" : ",";
    dims += fmt::format("{}[{}]", comma, sizes);
    types += fmt::format(R"({}"{}")", comma, type);
    values += fmt::format(R"({}"{}")", comma, value);
  };
  for (const std::string& sizes : tensors) add(sizes, "c10::BFloat16", "");
  for (const std::string& value : scalars) add("", "Scalar", value);
  return fmt::format(R"("Input Dims":[{}],"Input type":[{}],"Concrete Inputs":[{}])", dims, types,
                     values);
}

/// One call with two kernels, within `step` if that is not empty.
GpuTrace one_call(const char* name, const std::string& given, const std::string& step = "") {
  GpuTrace trace;
  if (!step.empty()) trace.annotation(step, 0, 100);
  trace.call(name, 1, 10, given).work({"main", 2, 20, 50}).work({"helper", 4, 70, 10});
  return trace;
}

Table rated(const GpuTrace& trace, Words flags = {}) {
  flags.insert(flags.end(), {"--format", "csv"});
  return trace.run("roofline", flags).csv().where("scope", "device");
}

TEST(ServingOperators, MoveEachTensorThatTheyUse) {
  const auto elements = [](const char* name, const Words& tensors) {
    return rated(one_call(name, arguments(tensors))).number(0, "bytes") / 2;
  };
  EXPECT_EQ(elements("_C::rms_norm", {"10,64", "10,64", "64"}), 2 * 640);
  EXPECT_EQ(elements("_C::fused_add_rms_norm", {"10,64", "10,64", "64"}), 4 * 640);
  EXPECT_EQ(elements("aiter::add_rmsnorm", {"10,64", "10,64", "10,64", "10,64", "64"}), 4 * 640);
  EXPECT_EQ(elements("sgl_kernel::silu_and_mul", {"10,64", "10,128"}), 1.5 * 1280);
  EXPECT_EQ(elements("_C::rotary_embedding", {"10", "10,64", "10,16", "9999,16"}), 2 * (640 + 160));
  EXPECT_EQ(elements("sglang::store_cache", {"10,16", "10,16", "9999,16", "9999,16"}),
            2 * (160 + 160));
}

TEST(InductorKernels, HaveALowerBoundOfTheirBytes) {
  const Table plain =
      rated(one_call("triton_poi_fused_add_0", arguments({"10,64", "64", "10,64"}, {"640"})));
  EXPECT_EQ(plain.number(0, "bytes"), 2 * (640 + 64 + 640));
  EXPECT_EQ(plain.text(0, "work_accuracy"), "lower_bound");
  EXPECT_EQ(
      rated(one_call("triton_poi_fused_embedding_1", arguments({"9999,64", "10,64"}, {"640"})))
          .number(0, "bytes"),
      2 * 2 * 640);
  EXPECT_EQ(rated(one_call("triton_tem_fused_addmm_2", arguments({"8", "10,64", "64,8", "10,8"})))
                .number(0, "flops"),
            2 * 10 * 64 * 8);
  EXPECT_THAT(one_call("triton_poi_fused_add_0", arguments({"10,64"})).run("roofline", {}).out,
              HasSubstr("10x64 (min)"));
}

TEST(ListsOfTensors, TakeTheirTypeFromTheKernel) {
  const auto cat = [](const char* kernel) {
    GpuTrace trace;
    trace.call("aten::cat", 1, 10,
               R"("Input Dims":[[[4,8],[4,2]],[]],"Input type":["TensorList","Scalar"])");
    return rated(trace.work({kernel, 2, 20, 5}));
  };
  EXPECT_EQ(cat("CatArrayBatchedCopy<OpaqueType<2u>, unsigned int>").number(0, "bytes"),
            2 * 2 * 40);
  EXPECT_EQ(cat("CatArrayBatchedCopy<OpaqueType<2u>, unsigned int>").text(0, "work_accuracy"), "");
  EXPECT_EQ(cat("k").text(0, "work_accuracy"), "estimate");
}

// Two prompts, of 3 new tokens on 5 in all and of 4 on 4, see 3+4+5 and 1+2+3+4 keys. Two requests
// that decode see 10 and 20.
const std::string mixed_step =
    "execute_9_context_2(sq7sk9sqsq25sqsk31)_generation_2(sq2sk30sqsq2sqsk30)";
constexpr double flops_per_pair = 2 * 4 * (16 + 16);

TEST(PagedAttention, TakesItsLengthsFromTheStep) {
  const Table both =
      rated(one_call("vllm::unified_attention_with_output",
                     arguments({"9,4,16", "9,2,16", "9,2,16", "9,4,16"}), mixed_step));
  EXPECT_EQ(both.number(0, "flops"), flops_per_pair * (22 + 30));
  EXPECT_EQ(both.number(0, "bytes"), 2 * 32 * ((9 * 4) + (39 * 2)));
  EXPECT_EQ(both.text(0, "work_accuracy"), "upper_bound");  // the layer may have a window

  const std::string decode = arguments({"2,4,16", "99", "2,4,16", "999,1,2,16", "999,1,2,16"});
  EXPECT_EQ(rated(one_call("aiter::paged_attention_ragged", decode, mixed_step)).number(0, "flops"),
            flops_per_pair * 30);
  const GpuTrace unknown = one_call("aiter::paged_attention_ragged", decode, "step[DECODE bs=2]");
  EXPECT_EQ(rated(unknown).text(0, "flops"), "");
  EXPECT_THAT(unknown.run("roofline").err, HasSubstr("has the lengths of its sequences"));
}

TEST(PackedAttention, IsBoundedByItsLongestSequence) {
  const std::string given =
      arguments({"7,4,16", "7,2,16", "7,2,16", "3", "3"}, {"4", "4", "0.", "1.", "True"});
  const Table alone = rated(one_call("flash_attn::_flash_attn_varlen_forward", given));
  EXPECT_GE(alone.number(0, "flops"), flops_per_pair * (6 + 10));
  EXPECT_LE(alone.number(0, "flops"), flops_per_pair * 7 * 4);
  EXPECT_EQ(alone.text(0, "work_accuracy"), "upper_bound");
  // A vision encoder in a serving step has tokens of its own.
  const std::string other_step =
      "execute_5_context_1(sq5sk5sqsq25sqsk25)_generation_0(sq0sk0sqsq0sqsk0)";
  EXPECT_EQ(
      rated(one_call("flash_attn::_flash_attn_varlen_forward", given, other_step)).text(0, "shape"),
      alone.text(0, "shape"));
}

TEST(Experts, AreCountedFromTheirWeightsOrTheUsersSizes) {
  const Table listed = rated(one_call("vllm::inplace_fused_experts",
                                      arguments({"3,64", "16,48,64", "16,64,24", "3,2", "3,2"})));
  EXPECT_EQ(listed.number(0, "flops"), 6 * 3 * 2 * 64 * 24);
  EXPECT_EQ(listed.number(0, "bytes"), 2 * ((6 * 3 * 64 * 24) + (2 * 3 * 64)));

  const GpuTrace routed = one_call("vllm::moe_forward", arguments({"3,64", "3,16"}));
  EXPECT_THAT(routed.run("roofline").err,
              HasSubstr("lacks the sizes of its experts; give them as in --moe"));
  const Words sizes{"--moe", "top_k=2,inner=24,weights=f4"};
  EXPECT_EQ(rated(routed, sizes).number(0, "flops"), listed.number(0, "flops"));
  EXPECT_EQ(rated(routed, sizes).number(0, "bytes"), (0.5 * 6 * 3 * 64 * 24) + (2 * 2 * 3 * 64));
  EXPECT_THAT(routed.run("roofline", sizes).err, Not(HasSubstr("lacks the sizes")));
  for (const char* wrong : {"top_k=2", "top_k=0,inner=4", "top_k=2,inner=4,weights=fp3", "k=2"}) {
    const Result result = routed.run("roofline", {"--moe", wrong});
    EXPECT_EQ(result.status, 2) << wrong;
    EXPECT_THAT(result.err, HasSubstr("as in top_k=4,inner=384"));
  }
}

// ---- Graphs

/// A product of `tokens` rows and a norm, as ROCm records their capture, or without names as CUDA.
void add_capture(GpuTrace& trace, int at, int tokens, bool is_named) {
  const auto launch = [&](int start, const char* kernel) {
    return span("cuda_runtime", "hipLaunchKernel", start, 1,
                is_named ? fmt::format(R"("kernel":"{}")", kernel) : "");
  };
  const std::string rows = fmt::format("{},64", tokens);
  trace.annotation(fmt::format("capture_{}_DECODE", tokens), at, 90)
      .call("aten::fill_", at + 1, 3, arguments({"9"}))
      .add(launch(at + 2, "before_the_capture"))
      .add(span("cuda_runtime", "hipStreamBeginCapture", at + 5, 1))
      .call("aten::mm", at + 10, 10, arguments({rows, "64,64"}))
      .add(launch(at + 11, "gemm"))
      .add(launch(at + 13, "split_k"))
      .call("_C::rms_norm", at + 30, 10, arguments({rows, rows}))
      .add(launch(at + 31, "rms_norm"))
      .add(span("cuda_runtime", "hipStreamEndCapture", at + 50, 1));
}

std::string capture(std::initializer_list<int> batches, bool is_named = true) {
  GpuTrace trace;
  for (int at = 0; const int tokens : batches) add_capture(trace, at += 100, tokens, is_named);
  return trace.text();
}

/// One replay in each step, with a kernel of 10 us for each name.
std::string replays(const std::vector<std::pair<std::string, Words>>& steps) {
  GpuTrace trace;
  for (int at = 0; const auto& [name, kernels] : steps) {
    at += 100;
    const std::string correlation = fmt::format(R"("correlation":{})", at);
    trace.annotation(name, at, 90)
        .add(span("cuda_runtime", "hipGraphLaunch", at + 1, 2, correlation));
    for (int start = at; const std::string& kernel : kernels)
      trace.add(span("kernel", kernel, start += 10, 10, correlation + R"(,"device":0,"stream":7)"));
  }
  return trace.text();
}

const Words graph_kernels{"gemm", "split_k", "rms_norm"};

Result with_companion(const std::string& trace, const std::string& companion,
                      const char* pipeline = "roofline") {
  const Folder folder;
  return folder.perfhost({"run", pipeline, folder.write("trace.json", trace), "--companion",
                          folder.write("capture.json", companion), "--format", "csv"});
}

TEST(Companion, GivesAReplayTheOperatorsOfItsCapture) {
  const std::string trace =
      replays({{"step[DECODE bs=7]", graph_kernels}, {"step[DECODE bs=8]", graph_kernels}});
  for (const bool is_named : {true, false}) {
    const Table device =
        with_companion(trace, capture({16, 8, 4}, is_named)).csv().where("scope", "device");
    const Table product = device.where("op", "matmul");
    EXPECT_THAT(product.column("shape"), ElementsAre("8x64:64x64"));
    EXPECT_EQ(product.number(0, "calls"), 2);
    EXPECT_DOUBLE_EQ(product.number(0, "total_ms"), 0.04);
    EXPECT_EQ(device.where("name", "_C::rms_norm").number(0, "bytes"), 2 * 2 * 8 * 64);
  }
  const Table steps = with_companion(trace, capture({8}), "steps").csv();
  EXPECT_THAT(steps.column("flops"), testing::Each("65536"));
  EXPECT_NEAR(steps.number(0, "no_flops_pct"), 100.0 / 3, 1e-9);
  for (const char* pipeline : {"summary", "layers", "advise", "records"})
    EXPECT_EQ(with_companion(trace, capture({8}), pipeline).status, 0) << pipeline;
}

TEST(Companion, ThatDoesNotFitIsRefused) {
  const auto refusal = [](const std::string& step, const Words& kernels,
                          const std::string& companion) {
    const Result result = with_companion(replays({{step, kernels}}), companion);
    EXPECT_NE(result.status, 0);
    return result.err;
  };
  const std::string step = "step[DECODE bs=8]";
  EXPECT_THAT(refusal(step, {"gemm", "rms_norm"}, capture({8})),
              HasSubstr("runs 2 kernels, but the capture launches 3"));
  EXPECT_THAT(refusal(step, {"gemm", "gelu", "rms_norm"}, capture({8})),
              HasSubstr("runs 'gelu', which the capture does not"));
  EXPECT_THAT(refusal(step, {"rms_norm", "gemm", "split_k"}, capture({8}, false)),
              HasSubstr("runs 'rms_norm' where the capture has 'aten::mm'"));
  EXPECT_THAT(refusal(step, graph_kernels, capture({4})),
              HasSubstr("has 8 tokens, but the capture is for 4"));
  EXPECT_THAT(refusal("ProfilerStep#1", graph_kernels, capture({4, 8})),
              HasSubstr("with different shapes"));
  EXPECT_THAT(refusal(step, graph_kernels, replays({{step, graph_kernels}})),
              HasSubstr("has no launch between"));
  EXPECT_THAT(refusal(step, graph_kernels, "op,time_ms\n"), HasSubstr("is no PyTorch trace"));
  EXPECT_THAT(with_companion(one_call("aten::mm", "").text(), capture({8})).err,
              HasSubstr("replays no graph"));
  EXPECT_THAT(with_companion("op,time_ms\nx,1\n", capture({8}), "summary").err,
              HasSubstr("csv_parser takes no companion"));
}

TEST(Companion, ThatFitsSomeReplaysLeavesTheOthers) {
  const Result result = with_companion(
      replays({{"step[DECODE bs=8]", graph_kernels}, {"step[DECODE bs=8]", {"other"}}}),
      capture({8}));
  EXPECT_THAT(result.err, HasSubstr("fits only 1 of 2 replays"));
  EXPECT_THAT(result.err, HasSubstr("efficiencies cover 75% of the device's time; the heaviest "
                                    "without are 'other (unattributed)' (25%)"));
  EXPECT_THAT(with_companion(replays({{"step[DECODE bs=8]", graph_kernels}}), capture({8})).err,
              Not(HasSubstr("cover")));
}

// ---- The user's own formulas

Result with_formulas(const std::string& keys, const char* pipeline = "roofline",
                     const char* out = "-") {
  const Folder folder;
  GpuTrace trace = one_call("acme::fused_mlp", arguments({"2,5,64", "32,64"}));
  trace.call("acme::fused_mlp", 100, 10, arguments({"20,64", "32,64"}))
      .work({"main", 101, 120, 50});
  folder.write("mine.toml", stage("custom_work", "name = 'acme::*'\n" + keys));
  return folder.perfhost({"run", pipeline, folder.write("trace.json", trace.text()), "--work",
                          "mine.toml", "--format", "csv", "-o", out});
}

TEST(CustomWork, CountsEachCallOnce) {
  const std::string keys =
      "sizes = ['tokens hidden', 'inner hidden']\nflops = '4 * tokens * hidden * inner'\n";
  const Table table = with_formulas(keys).csv();
  EXPECT_THAT(table.where("scope", "host").column("flops"), testing::Each(""));
  const Table device = table.where("scope", "device");
  EXPECT_THAT(device.column("flops"), testing::UnorderedElementsAre("81920", "163840"));
  EXPECT_EQ(device.sum("bytes"), 2 * 64 * (10 + 20 + 32 + 32));
  EXPECT_NEAR(device.number(0, "peak_gflops"), 989'400, 100);  // bf16, as the first tensor
  EXPECT_EQ(with_formulas(keys, "steps").csv().sum("flops"), 81920 + 163840);
  const Table own =
      with_formulas("sizes = ['n _']\nbytes = 'n * element_bytes'\naccuracy = 'estimate'").csv();
  EXPECT_EQ(own.where("work_accuracy", "estimate").sum("bytes"), 2 * 30);
}

TEST(CustomWork, SaysWhatIsWrong) {
  EXPECT_THAT(with_formulas("sizes = ['a b', 'b c']\nflops = 'a'").err,
              HasSubstr("do not fit the tensors"));
  for (const auto& [keys, message] : {std::pair{"sizes = ['a b']\nflops = 'a * c'", "'c'"},
                                      {"sizes = ['a,b']", "cannot name a size"},
                                      {"flops = \"'x'\"", "must be a number"},
                                      {"dtype = 'fp3'", "no type to multiply in"}}) {
    const Result result = with_formulas(keys);
    EXPECT_EQ(result.status, 2) << keys;
    EXPECT_THAT(result.err, testing::AllOf(HasSubstr("mine.toml:"), HasSubstr(message)));
  }
  EXPECT_EQ(with_formulas("", "roofline", "mine.toml").status, 2);
}

// ---- Real traces

struct RealTrace {
  std::string name;
  double min_pct;
  Words flags = {};
};

TEST(RealTraces, HaveWorkForNearlyAllTheirTimeAndStayUnderThePeak) {
  SKIP_WITHOUT_SHARED();
  const auto path_of = [](const std::string& name) {
    return shared("data/public/gpu_traces/" + name + ".json.gz");
  };
  for (const auto& [name, min_pct, flags] : std::vector<RealTrace>{
           {"mi300_sglang_prefill", 97},
           {"mi300_sglang_decode_graph",
            95,
            {"--companion", path_of("mi300_sglang_decode_capture")}},
           {"mi300_inductor_block", 99},
           {"h100_qwen_forward", 97},
           {"mi300_qwen_forward", 97},
           {"b200_vllm_tp8_eager", 85, {"--moe", "top_k=4,inner=384,weights=mxfp4"}}}) {
    Words command{"run", "roofline", path_of(name), "--format", "csv"};
    command.insert(command.end(), flags.begin(), flags.end());
    const Table device = Folder().perfhost(command).csv().where("scope", "device");
    double total_ms = 0;
    double counted_ms = 0;
    for (std::size_t row = 0; row < device.size(); ++row) {
      if (device.text(row, "category") == "communication" || device.text(row, "phase") == "setup")
        continue;
      total_ms += device.number(row, "total_ms");
      if (!device.text(row, "bytes").empty()) counted_ms += device.number(row, "total_ms");
      if (!device.text(row, "flops").empty()) {
        EXPECT_LE(device.number(row, "gflops"), 1.05 * device.number(row, "peak_gflops")) << name;
      }
    }
    EXPECT_GE(100 * counted_ms / total_ms, min_pct) << name;
  }
}

TEST(CompiledAndQuantisedRecordings, HaveTheFlopsOfTheirEagerModels) {
  SKIP_WITHOUT_SHARED();
  const Table recorded(read_file(shared("data/frameworks/RECORDED.tsv")), '\t');
  for (const std::string file :
       {"bert_pt_compile.json.gz", "bert_pt_int8.json.gz", "bert_ort_q.json.gz",
        "rn18_pt_compile.json.gz", "rn18_dnn_compile.log.gz", "rn18_dnn_frozen.log.gz"}) {
    const Table row = recorded.where("file", file);
    const Table found =
        Folder()
            .perfhost({"run", "summary", shared("data/frameworks/" + file), "--format", "csv"})
            .csv();
    // oneDNN does not run ResNet's last layer.
    const double unlogged = contains(file, "_dnn_") ? 2 * 512 * 1000 : 0;
    EXPECT_NEAR(found.sum("total_flops") / row.number(0, "iterations"),
                std::stod(row.text(0, "flops_per_iteration")), unlogged)
        << file;
  }
}

}  // namespace perfhost::test::serving_work_test
