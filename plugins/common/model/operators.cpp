#include "common/model/operators.hpp"

#include <optional>
#include <perfhost/text.hpp>
#include <unordered_map>

#include "common/base/text.hpp"

namespace perfhost::operators {
namespace {

/// `keys` are separated by spaces. A key is a name in lower case, with letters and digits only.
struct Kind {
  std::string_view op;
  std::string_view keys;
};

constexpr Kind kinds[]{
    {"convolution",
     "conv conv1d conv2d conv3d convolution convolution2d convolution3d convinteger "
     "convdepthwise2d "
     "convdepthwise3d depthwiseconv2d depthwiseconvolution groupconvolution binaryconvolution "
     "convolutionpointwise convolutionrelu convolutionaddrelu conv2drelu convdilated2d "
     "convdilated3d"},
    {"deconvolution",
     "deconvolution convtranspose convtranspose1d convtranspose2d convtranspose3d transposeconv "
     "conv3dtranspose convolutiontranspose convolutiontransposed convolution2dtransposebias "
     "convolutionbackpropdata groupconvolutionbackpropdata"},
    {"matmul",
     "matmul mm bmm addmm addbmm baddbmm mv addmv dot intmm scaledmm addmmactivation linear "
     "lineardynamic "
     "linearrelu linearpointwise gemm qgemm qlinear fullyconnected fullyconnectedcompressed "
     "dynamicfullyconnected "
     "innerproduct "
     "batchmatmul batchmatrixmultiply matmulinteger matmulintegertofloat matmulnbits "
     "transposematmul"},
    {"sdpa",
     "sdpa attention qattention multiheadattention groupqueryattention pagedattention "
     "flashattention "
     "efficientattention scaleddotproductattention scaleddotproductattentionmath "
     "scaleddotproductflashattention scaleddotproductflashattentionforcpu "
     "scaleddotproductefficientattention scaleddotproductcudnnattention "
     "scaleddotproductfusedattention scaleddotproductattentionwithkvcache"},
    {"pooling",
     "pooling pooling2d maxpool maxpool1d maxpool2d maxpool3d maxpooling avgpool avgpool1d "
     "avgpool2d "
     "avgpool3d averagepool averagepool2d averagepooling l2pool2d lppool globalaveragepool "
     "globalaveragepooling globalmaxpool adaptiveavgpool adaptiveavgpool1d adaptiveavgpool2d "
     "adaptiveavgpool3d adaptivemaxpool adaptivemaxpool2d adaptivemaxpool3d"},
    {"eltwise",
     "eltwise unaryelementwise activation relu relu6 relun1to1 relu0to1 leakyrelu elu selu gelu "
     "biasgelu fastgelu quickgelu silu swish hswish hardswish mish sigmoid logistic hardsigmoid "
     "hsigmoid logsigmoid softplus tanh hardtanh threshold clamp clampmin clampmax clip abs neg "
     "negate "
     "exp log sqrt squareroot rsqrt reciprocalsquareroot reciprocal square erf sin sine cos cosine "
     "round floor ceil power"},
    {"binary",
     "binaryelementwise add addv2 biasadd sub rsub subtract mul multiply div divide pow maximum "
     "minimum squareddifference eq equal ne notequal gt greater ge greaterequal greaterorequal lt "
     "less le lessequal lessorequal"},
    {"sum", "addn"},
    {"reduction",
     "sum mean prod max min amax amin reduce reducesum reducemean reduceprod reducemax reducemin "
     "reduceall reduceany reducel1 reducel2"},
    {"softmax", "softmax logsoftmax safesoftmax biassoftmax"},
    {"batch_normalization",
     "batchnorm batchnormalization batchnorminference batchnormimplindex batchnormlegit "
     "batchnormlegitnotraining"},
    {"layer_normalization",
     "layernorm layernormalization skiplayernormalization simplifiedlayernormalization "
     "skipsimplifiedlayernormalization rms rmsnorm rmsnormalization mvn"},
    {"group_normalization", "groupnorm groupnormalization instancenorm instancenormalization"},
    {"lrn", "lrn localresponsenormalization"},
    {"prelu", "prelu prelukernel"},
    {"concat", "cat concat concatenate concatenation"},
    {"reorder",
     "reorder reorderinput reorderoutput transpose permute cast convert quantize dequantize "
     "quantizelinear dequantizelinear quantizepertensor tocopy clone contiguous tomkldnn todense"},
    {"resampling",
     "resize resample interpolate upsample resizebilinear resizenearestneighbor upsamplenearest1d "
     "upsamplenearest2d upsamplenearest3d upsamplelinear1d upsamplebilinear2d upsamplebicubic2d "
     "upsampletrilinear3d"},
    {"reshape", "reshape"},
    {"slice", "slice"},
    {"shuffle", "channelshuffle shufflechannels"},
    {"rnn",
     "rnn rnnlayer rnntanh rnnrelu rnncell rnnseq rnnsequence lstm lstmcell lstmsequence gru "
     "grucell "
     "grusequence unidirectionalsequencelstm unidirectionalsequencernn bidirectionalsequencelstm "
     "bidirectionalsequencernn"},
};

/// Words to which one framework gives another meaning than the rest.
struct Exception {
  Framework framework;
  std::string_view key;
  std::string_view op;
};

constexpr Exception exceptions[]{
    {Framework::pytorch, "transpose", "transpose"},  // views, which move no data
    {Framework::pytorch, "permute", "permute"},
    {Framework::pytorch, "resize", "resize"},
    {Framework::pytorch, "copy", "reorder"},
    {Framework::onnxruntime, "sum", "sum"},  // across tensors, not along an axis
    {Framework::onnxruntime, "mean", "sum"},
    {Framework::onnxruntime, "max", "binary"},
    {Framework::onnxruntime, "min", "binary"},
};

// What tells of the backend, the precision or the direction, and leaves the kind as it is.
constexpr std::string_view prefixes[]{"mkldnn", "onednn", "cudnn",           "miopen", "native",
                                      "thnn",   "slow",   "nnpackspatial",   "fused",  "nhwc",
                                      "static", "flex",   "dynamicquantize", "qlinear"};
constexpr std::string_view suffixes[]{"overrideable", "data", "forward", "backward", "withindices"};

std::optional<std::string_view> find_op(Framework framework, std::string_view key) {
  static const auto ops = [] {
    std::unordered_map<std::string_view, std::string_view> by_key;
    for (const Kind& kind : kinds) {
      for (const std::string_view known : words(kind.keys)) by_key.emplace(known, kind.op);
    }
    return by_key;
  }();
  for (const Exception& exception : exceptions) {
    if (exception.framework == framework && exception.key == key) return exception.op;
  }
  const auto found = ops.find(key);
  if (found == ops.end()) return std::nullopt;
  return found->second;
}

std::optional<std::string_view> find_op_without_affixes(Framework framework, std::string_view key) {
  for (const std::string_view suffix : suffixes) {
    consume_suffix(key, suffix);
  }
  for (const std::string_view prefix : prefixes) {
    if (const auto op = find_op(framework, key)) return op;
    consume(key, prefix);
  }
  return find_op(framework, key);
}

/// `GatherND`, `GATHER_ND` and `Gather ND` all give `gather_nd`.
std::string snake_case(std::string_view name) {
  const auto is_upper = [](char c) { return c >= 'A' && c <= 'Z'; };
  const auto is_lower = [](char c) { return c >= 'a' && c <= 'z'; };
  std::string snake;
  bool gap = false;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const char c = name[i];
    if (!is_letter(c) && !is_digit(c) && static_cast<unsigned char>(c) < 0x80) {
      gap = true;
      continue;
    }
    const bool starts_word =
        i > 0 && is_upper(c) &&
        (is_lower(name[i - 1]) || (i + 1 < name.size() && is_lower(name[i + 1])));
    if ((gap || starts_word) && !snake.empty()) snake += '_';
    snake += c;
    gap = false;
  }
  return to_lower(snake);
}

}  // namespace

std::string op_of(Framework framework, std::string_view native_op) {
  consume(native_op, "aten::");
  const std::size_t namespace_end = native_op.rfind("::");
  std::string key = snake_case(
      namespace_end == std::string_view::npos ? native_op : native_op.substr(namespace_end));
  std::erase(key, '_');
  if (const auto op = find_op(framework, key)) return std::string(*op);
  if (const auto op = find_op_without_affixes(framework, key)) return std::string(*op);
  return snake_case(native_op);
}

}  // namespace perfhost::operators
