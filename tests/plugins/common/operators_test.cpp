#include "common/model/operators.hpp"

#include <gtest/gtest.h>

namespace perfhost::test::operators_test {

using model::op_of;
using enum model::Framework;

TEST(Operators, FrameworksAgreeOnAKind) {
  EXPECT_EQ(op_of(tflite, "DEPTHWISE_CONV_2D"), "convolution");
  EXPECT_EQ(op_of(pytorch, "aten::_convolution"), "convolution");
  EXPECT_EQ(op_of(onnxruntime, "Conv"), "convolution");
  EXPECT_EQ(op_of(openvino, "GroupConvolution"), "convolution");
  EXPECT_EQ(op_of(tflite, "Fully Connected"), "matmul");
  EXPECT_EQ(op_of(pytorch, "aten::addmm"), "matmul");
  EXPECT_EQ(op_of(onnxruntime, "Gemm"), "matmul");
  EXPECT_EQ(op_of(openvino, "SoftMax"), "softmax");
}

TEST(Operators, BackendPrecisionAndDirectionLeaveTheKind) {
  EXPECT_EQ(op_of(pytorch, "aten::cudnn_convolution"), "convolution");
  EXPECT_EQ(op_of(pytorch, "aten::relu_"), "eltwise");
  EXPECT_EQ(op_of(pytorch, "aten::max_pool2d_with_indices_backward"), "pooling");
  EXPECT_EQ(op_of(pytorch, "aten::_softmax_backward_data"), "softmax");
  EXPECT_EQ(op_of(pytorch, "quantized::linear"), "matmul");
  EXPECT_EQ(op_of(onnxruntime, "QLinearConv"), "convolution");
  EXPECT_EQ(op_of(onnxruntime, "FusedMatMul"), "matmul");
  EXPECT_EQ(op_of(openvino, "ConvolutionBackpropData"), "deconvolution");
}

TEST(Operators, AWordCanMeanTwoThings) {
  EXPECT_EQ(op_of(tflite, "SUM"), "reduction");
  EXPECT_EQ(op_of(onnxruntime, "Sum"), "sum");
  EXPECT_EQ(op_of(onnxruntime, "Transpose"), "reorder");
  EXPECT_EQ(op_of(pytorch, "aten::transpose"), "transpose");
}

TEST(Operators, OtherWordsComeInSnakeCase) {
  EXPECT_EQ(op_of(tflite, "GATHER_ND"), "gather_nd");
  EXPECT_EQ(op_of(onnxruntime, "GatherND"), "gather_nd");
  EXPECT_EQ(op_of(openvino, "ROIAlign"), "roi_align");
  EXPECT_EQ(op_of(pytorch, "aten::as_strided_"), "as_strided");
  EXPECT_EQ(op_of(pytorch, "c10d::allreduce_"), "c10d_allreduce");
  EXPECT_EQ(op_of(tflite, ""), "");
}

}  // namespace perfhost::test::operators_test
