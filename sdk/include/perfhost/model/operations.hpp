// The values of the column `op`, and the words that frameworks have for them. A parser gives one of
// these where it fits, and else the log's own word in snake case.
#pragma once

#include <perfhost/model/category.hpp>
#include <perfhost/text.hpp>
#include <string>
#include <string_view>
#include <unordered_map>

namespace perfhost::model {

namespace op {
inline constexpr std::string_view convolution = "convolution";
inline constexpr std::string_view deconvolution = "deconvolution";
inline constexpr std::string_view matmul = "matmul";
inline constexpr std::string_view inner_product = "inner_product";
inline constexpr std::string_view brgemm = "brgemm";
inline constexpr std::string_view gated_mlp = "gated_mlp";
inline constexpr std::string_view rnn = "rnn";
inline constexpr std::string_view sdpa = "sdpa";
inline constexpr std::string_view moe = "moe";  ///< a whole layer of gated experts
inline constexpr std::string_view eltwise = "eltwise";
inline constexpr std::string_view binary = "binary";
inline constexpr std::string_view sum = "sum";  ///< across tensors, not along an axis
inline constexpr std::string_view prelu = "prelu";
inline constexpr std::string_view reduction = "reduction";
inline constexpr std::string_view pooling = "pooling";
inline constexpr std::string_view softmax = "softmax";
inline constexpr std::string_view batch_normalization = "batch_normalization";
inline constexpr std::string_view layer_normalization = "layer_normalization";
inline constexpr std::string_view group_normalization = "group_normalization";
inline constexpr std::string_view lrn = "lrn";
inline constexpr std::string_view reorder = "reorder";
inline constexpr std::string_view transform = "transform";  ///< packs an operand of brgemm
inline constexpr std::string_view concat = "concat";
inline constexpr std::string_view shuffle = "shuffle";
inline constexpr std::string_view resampling = "resampling";
inline constexpr std::string_view slice = "slice";
inline constexpr std::string_view reshape = "reshape";
inline constexpr std::string_view all_reduce = "all_reduce";
inline constexpr std::string_view all_gather = "all_gather";
inline constexpr std::string_view reduce_scatter = "reduce_scatter";
inline constexpr std::string_view all_to_all = "all_to_all";
inline constexpr std::string_view broadcast = "broadcast";
inline constexpr std::string_view reduce = "reduce";  ///< the collective
inline constexpr std::string_view send = "send";
inline constexpr std::string_view recv = "recv";
inline constexpr std::string_view communication = "communication";  ///< of an unknown kind
inline constexpr std::string_view transfer = "transfer";            ///< a copy over a link
inline constexpr std::string_view wait = "wait";  ///< the host, blocked on a device
/// Any other call of a device's API, such as a launch.
inline constexpr std::string_view runtime = "runtime";
/// A device's kernel that no operator is known to have launched.
inline constexpr std::string_view unattributed = "unattributed";
}  // namespace op

struct Operation {
  std::string_view name;
  Category category;
  /// What frameworks call it, each as spelling_of() gives it, between spaces.
  std::string_view spellings = {};
};

inline constexpr Operation operations[]{
    {op::convolution, Category::convolution,
     "conv conv1d conv2d conv3d convolution convolution2d convolution3d convinteger "
     "convdepthwise2d convdepthwise3d depthwiseconv2d depthwiseconvolution groupconvolution "
     "binaryconvolution convolutionpointwise convolutionrelu convolutionaddrelu conv2drelu "
     "convdilated2d convdilated3d"},
    {op::deconvolution, Category::convolution,
     "deconvolution convtranspose convtranspose1d convtranspose2d convtranspose3d transposeconv "
     "conv3dtranspose convolutiontranspose convolutiontransposed convolution2dtransposebias "
     "convolutionbackpropdata groupconvolutionbackpropdata"},
    {op::matmul, Category::matmul,
     "matmul mm bmm addmm addbmm baddbmm mv addmv dot intmm scaledmm addmmactivation linear "
     "lineardynamic linearrelu linearpointwise gemm qgemm qlinear fullyconnected "
     "fullyconnectedcompressed dynamicfullyconnected innerproduct batchmatmul "
     "batchmatrixmultiply matmulinteger matmulintegertofloat matmulnbits transposematmul"},
    {op::sdpa, Category::attention,
     "sdpa attention qattention multiheadattention groupqueryattention pagedattention "
     "flashattention efficientattention scaleddotproductattention scaleddotproductattentionmath "
     "scaleddotproductflashattention scaleddotproductflashattentionforcpu "
     "scaleddotproductefficientattention scaleddotproductcudnnattention "
     "scaleddotproductfusedattention scaleddotproductattentionwithkvcache"},
    {op::pooling, Category::reduction,
     "pooling pooling2d maxpool maxpool1d maxpool2d maxpool3d maxpooling avgpool avgpool1d "
     "avgpool2d avgpool3d averagepool averagepool2d averagepooling l2pool2d lppool "
     "globalaveragepool globalaveragepooling globalmaxpool adaptiveavgpool adaptiveavgpool1d "
     "adaptiveavgpool2d adaptiveavgpool3d adaptivemaxpool adaptivemaxpool2d adaptivemaxpool3d"},
    {op::eltwise, Category::elementwise,
     "eltwise unaryelementwise activation relu relu6 relun1to1 relu0to1 leakyrelu elu selu gelu "
     "biasgelu fastgelu quickgelu silu swish hswish hardswish mish sigmoid logistic hardsigmoid "
     "hsigmoid logsigmoid softplus tanh hardtanh threshold clamp clampmin clampmax clip abs neg "
     "negate exp log sqrt squareroot rsqrt reciprocalsquareroot reciprocal square erf sin sine "
     "cos cosine round floor ceil power"},
    {op::binary, Category::elementwise,
     "binaryelementwise add addv2 biasadd sub rsub subtract mul multiply div divide pow maximum "
     "minimum squareddifference eq equal ne notequal gt greater ge greaterequal greaterorequal "
     "lt less le lessequal lessorequal"},
    {op::sum, Category::elementwise, "addn"},
    {op::reduction, Category::reduction,
     "sum mean prod max min amax amin reduce reducesum reducemean reduceprod reducemax reducemin "
     "reduceall reduceany reducel1 reducel2"},
    {op::softmax, Category::normalization, "softmax logsoftmax safesoftmax biassoftmax"},
    {op::batch_normalization, Category::normalization,
     "batchnorm batchnormalization batchnorminference batchnormimplindex batchnormlegit "
     "batchnormlegitnotraining"},
    {op::layer_normalization, Category::normalization,
     "layernorm layernormalization skiplayernormalization simplifiedlayernormalization "
     "skipsimplifiedlayernormalization rms rmsnorm rmsnormalization mvn"},
    {op::group_normalization, Category::normalization,
     "groupnorm groupnormalization instancenorm instancenormalization"},
    {op::lrn, Category::normalization, "lrn localresponsenormalization"},
    {op::prelu, Category::elementwise, "prelu prelukernel"},
    {op::concat, Category::data_movement, "cat concat concatenate concatenation"},
    {op::reorder, Category::data_movement,
     "reorder reorderinput reorderoutput transpose permute cast convert quantize dequantize "
     "quantizelinear dequantizelinear dynamicquantizelinear quantizepertensor tocopy clone "
     "contiguous tomkldnn todense"},
    {op::resampling, Category::data_movement,
     "resize resample interpolate upsample resizebilinear resizenearestneighbor "
     "upsamplenearest1d upsamplenearest2d upsamplenearest3d upsamplelinear1d upsamplebilinear2d "
     "upsamplebicubic2d upsampletrilinear3d"},
    {op::reshape, Category::overhead, "reshape"},
    {op::slice, Category::data_movement, "slice"},
    {op::shuffle, Category::data_movement, "channelshuffle shufflechannels"},
    {op::rnn, Category::matmul,
     "rnn rnnlayer rnntanh rnnrelu rnncell rnnseq rnnsequence lstm lstmcell lstmsequence gru "
     "grucell grusequence unidirectionalsequencelstm unidirectionalsequencernn "
     "bidirectionalsequencelstm bidirectionalsequencernn"},
    {op::inner_product, Category::matmul},
    {op::brgemm, Category::matmul},
    {op::gated_mlp, Category::matmul},
    {op::moe, Category::moe},
    {op::transform, Category::data_movement},
    {op::all_reduce, Category::communication},
    {op::all_gather, Category::communication},
    {op::reduce_scatter, Category::communication},
    {op::all_to_all, Category::communication},
    {op::broadcast, Category::communication},
    {op::reduce, Category::communication},
    {op::send, Category::communication},
    {op::recv, Category::communication},
    {op::communication, Category::communication},
    {op::transfer, Category::transfer, "memcpyfromhost memcpytohost"},
    {op::wait, Category::wait},
    {op::runtime, Category::overhead},
    {op::unattributed, Category::other},
};

/// Null unless `name` is one of the table's.
constexpr const Operation* find_operation(std::string_view name) {
  for (const Operation& operation : operations) {
    if (operation.name == name) return &operation;
  }
  return nullptr;
}

/// A word's letters and digits, in lower case: `Conv2D` and `CONV_2D` are both `conv2d`.
inline std::string spelling_of(std::string_view word) {
  std::string spelling = to_lower(word);
  std::erase_if(spelling,
                [](char c) { return !is_letter(c) && !is_digit(c) && is_ascii({&c, 1}); });
  return spelling;
}

/// The operation that has this among its spellings, or null.
inline const Operation* operation_spelled(std::string_view spelling) {
  static const auto by_spelling = [] {
    std::unordered_map<std::string_view, const Operation*> all;
    for (const Operation& operation : operations) {
      for (const std::string_view word : words(operation.spellings)) all.emplace(word, &operation);
    }
    return all;
  }();
  const auto found = by_spelling.find(spelling);
  return found != by_spelling.end() ? found->second : nullptr;
}

constexpr bool has_category(std::string_view name, Category category) {
  const Operation* operation = find_operation(name);
  return operation != nullptr && operation->category == category;
}

constexpr bool is_convolution(std::string_view name) {
  return name == op::convolution || name == op::deconvolution;
}

/// Whether its work is multiply-adds: a convolution, a matrix product, an RNN, attention or
/// experts.
constexpr bool multiplies(std::string_view name) {
  return is_convolution(name) || name == op::sdpa || name == op::moe ||
         has_category(name, Category::matmul);
}

}  // namespace perfhost::model
