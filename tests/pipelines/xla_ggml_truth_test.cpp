// The XLA profiles and model files in ../shared, against their two TRUTH.tsv.
#include <perfhost/number.hpp>
#include <perfhost/text.hpp>

#include "support/run.hpp"

namespace perfhost::test::xla_ggml_truth_test {

const std::string own = "data/xla_ggml/";
const std::string others = "data/public/xla_models/";

Table with_work(const std::string& file, const std::string& companion = "") {
  const std::string options = companion.empty() ? "" : "companion = '" + shared(companion) + "'";
  return run_on_file(
             stage("auto", options) + stage("conv_shape_extractor") + stage("gemm_shape_extractor"),
             shared(file))
      .csv();
}

/// Calls `check(part, quantity, value)` for each of the file's figures.
void for_each_figure(const std::string& folder, const std::string& file, auto&& check) {
  const Table truth = Table(read_file(shared(folder + "TRUTH.tsv")), '\t').where("file", file);
  ASSERT_GT(truth.size(), 0U);
  for (std::size_t row = 0; row < truth.size(); ++row) {
    SCOPED_TRACE(file + ' ' + truth.text(row, "part") + ' ' + truth.text(row, "quantity"));
    check(truth.text(row, "part"), truth.text(row, "quantity"),
          to_double(truth.text(row, "value")).value_or(0));
  }
}

TEST(XlaTruth, IsMetOnCpus) {
  SKIP_WITHOUT_SHARED();
  for (const std::string name :
       {"jax_block", "jax_cnn", "jax_cnn_unfused", "jax_scan", "tf_cnn_graph"}) {
    const Table all = with_work(own + name + ".xplane.pb");
    for_each_figure(
        own, name + ".xplane.pb",
        [&](const std::string& part, const std::string& quantity, double value) {
          const Table rows = part == "all" ? all : all.where("name", cut(part, ':').before);
          const double runs = all.number(0, "iterations");
          // A loop's own time and its body's are its union; the time of others runs to their
          // marker.
          const bool holds_body = name == "jax_scan" && (part == "all" || part == "while.5");
          const bool is_asynchronous = name == "jax_cnn_unfused" &&
                                       (part == "all" || part == "dot" || part.starts_with("conv"));
          const std::string time = holds_body        ? "union_to_end_marker_ms"
                                   : is_asynchronous ? "sum_to_end_marker_ms"
                                                     : "sum_duration_ms";
          const bool lacks_stride = part == "stem/Relu:_FusedConv2D";
          if (quantity == "runs") {
            EXPECT_EQ(runs, value);
          }
          if (quantity == "calls" || quantity == "op_events") {
            EXPECT_EQ(rows.sum("calls"), value);
          }
          if (quantity == time) {
            EXPECT_NEAR(rows.sum("time_ms"), value, 2e-6);
          }
          if (quantity == "dense_dot_conv_flops_per_run") {
            EXPECT_EQ(rows.sum("flops"), runs * value);
          }
          if (quantity == "dense_flops_per_call") {
            EXPECT_EQ(rows.sum("flops"), lacks_stride ? 0 : rows.sum("calls") * value);
          }
        });
  }
}

TEST(XlaTruth, IsMetOnGpusAndTpus) {
  SKIP_WITHOUT_SHARED();
  for (const std::string name :
       {"mi300x_jax_gemm", "mi300x_jax_conv3d_8gpu", "mi300x_jax_conv3d_older",
        "gfx950_jax_attention_train", "tpu_v6e_offload", "tpu_v6e_pallas_matmul"}) {
    const std::string file = "xplane/" + name + ".xplane.pb";
    const Table all = with_work(others + file);
    double calls = 0;
    double total_ms = 0;
    for_each_figure(
        others, file, [&](const std::string& part, const std::string& quantity, double value) {
          if (contains(part, " Stream #") ||
              (part.ends_with(" XLA Ops") && !contains(part, "Async"))) {
            if (quantity == "events") calls += value;
            if (quantity == "sum_duration_ms") total_ms += value;
          }
          if (!part.starts_with("jit_")) return;
          const Table rows = all.where("program_id", cut(cut(part, '(').after, ')').before)
                                 .where("name", cut(part, ' ').after);
          if (quantity == "kernel_events") {
            EXPECT_EQ(rows.sum("calls"), value);
          }
          if (quantity == "sum_duration_ms") {
            EXPECT_NEAR(rows.sum("time_ms"), value, 2e-6);
          }
          const int runs = contains(name, "8gpu") ? 40 : contains(name, "gemm") ? 3 : 5;
          if (quantity == "dense_flops_per_call") {
            EXPECT_EQ(rows.sum("flops"), runs * value);
          }
        });
    if (name == "tpu_v6e_offload") {  // its devices lag each other, and each runs 15 ops 100 times
      EXPECT_EQ(all.where("scope", "device 2").where("iteration", "50").size(), 15U);
    }
    EXPECT_EQ(all.sum("calls"), calls) << name;
    EXPECT_NEAR(all.sum("time_ms"), total_ms, 2e-5) << name;
  }
}

TEST(ModelTruth, IsMetByEachPartitionOfDeeplab) {
  SKIP_WITHOUT_SHARED();
  const std::string log = "tflite/deeplabv3_f16_cpu.log";
  const Table rows = with_work(others + log, others + "tflite/deeplabv3_f16.tflite");
  EXPECT_EQ(rows.sum("flops"), 5'651'471'616);
  for_each_figure(others, log,
                  [&](const std::string& part, const std::string& /*quantity*/, double value) {
                    EXPECT_EQ(rows.where("node_index", cut(part, ':').after).sum("flops"), value);
                  });
  const Result wrong = Folder().perfhost({"run", "roofline", shared(others + log), "--companion",
                                          shared(others + "tflite/deeplabv3_int8.tflite")});
  EXPECT_EQ(wrong.status, 1);
  EXPECT_THAT(wrong.err, HasSubstr("is not the model of this profile"));
}

TEST(ModelTruth, IsMetByTheConvolutionsOfEachOnnxSession) {
  SKIP_WITHOUT_SHARED();
  for (const auto& [profile, model] : {std::pair("noopt", ""),
                                       {"default", ""},
                                       {"qdq_default", "_qdq"},
                                       {"qdq_default", "_qdq_optimized"}}) {
    const Table rows =
        with_work(own + "ort_small_" + profile + ".json", own + "ort_small" + model + ".onnx")
            .where("op", "convolution");
    EXPECT_THAT(rows.where("iteration", "1").column("flops"),
                ElementsAre("2211840", "737280", "49152000"))
        << profile;
    EXPECT_EQ(rows.text(1, "shape"), "g20mb2_ic20oc20_ih32oh32kh3sh1dh1ph2_iw32ow32kw3sw1dw1pw2");
  }
}

}  // namespace perfhost::test::xla_ggml_truth_test
