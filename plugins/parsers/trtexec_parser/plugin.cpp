#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <perfhost/parser.hpp>

#include "common/base/text.hpp"
#include "common/libraries/gpu/forms.hpp"
#include "setup.hpp"

namespace perfhost::trtexec {

struct LayerCall : Call {
  std::optional<double> median_ms;

  void declare(auto& column) {
    Call::declare(column);
    column("median_ms", median_ms, "median time of a call");
  }
};

class TrtexecParser {
 public:
  static constexpr About about{
      "trtexec_parser", "Reads the profile of a TensorRT engine, as JSON or from trtexec's log", R"(
A record is one layer, with a call for each iteration. Its `op`, types and shape come from the engine's layer file, which is joined by
the exact name: the `companion`, or a file beside the profile. Of a run's log and JSON, the JSON counts.)"};

  using Kernel = LayerKernel;
  using Call = LayerCall;
  using Options = trtexec::Options;
  using Setup = trtexec::Setup;
  using Out = Records<Kernel, Call>;

  static int score(std::string_view head) {
    if (is_profile_json(head) || is_layer_file(head)) return 92;
    return contains(head, "&&&& RUNNING TensorRT.trtexec") || contains(head, "] [I] === Profile (")
               ? 81
               : 0;
  }

  TrtexecParser(const Setup& setup, const Input& input)
      : setup_(setup), file_(setup.files[input.index]), banner_(file_.banner) {}

  void line(std::string_view text, Out& records) {
    if (file_.kind == Kind::json) {
      json_.append(text) += '\n';
    } else if (file_.kind == Kind::layers || !file_.better.empty()) {
      records.skip(file_.better.empty() ? "layer file" : "listed twice");
    } else if (const auto iterations = iterations_in_title(text)) {
      dumps_.emplace_back(*iterations);
      records.skip("header");
    } else if (dumps_.empty() || !dumps_.back().read(text, records.line())) {
      banner_.read(text) ? records.skip("log") : records.foreign(text);
    }
  }

  void finish(Out& records) const {
    if (!file_.better.empty()) return records.pass_over(gpu::repeats(file_.better));
    if (file_.kind == Kind::layers)
      return records.pass_over(
          "is a layer file, which has no times; it serves the profile that trtexec writes with "
          "--exportProfile");
    if (file_.kind == Kind::json) return add(read_profile_json(json_), "", records);
    if (dumps_.empty() && !banner_.version.empty())
      records.pass_over("has no profile; run trtexec with --dumpProfile");
    for (std::size_t run = 0; run < dumps_.size(); ++run)
      add(dumps_[run].profile(), dumps_.size() > 1 ? fmt::format("run {}/", run + 1) : "", records);
  }

 private:
  using Kind = Setup::File::Kind;

  static std::ptrdiff_t matches(const Profile& profile, const Layers& layers) {
    return std::ranges::count_if(
        profile.layers, [&](const LayerTime& layer) { return layers.contains(layer.name); });
  }

  /// Names differ from build to build, and a like name in another engine is another layer.
  const Layers* layers_for(const Profile& profile, const Out& records) const {
    if (!setup_.companion && file_.candidates.empty()) {
      if (records.is_wanted("shape"))
        records.note(
            "layers have no shapes without the file of trtexec's --exportLayerInfo; give it with "
            "--companion");
      return nullptr;
    }
    const Setup::LayerFile& file =
        setup_.companion
            ? *setup_.companion
            : *std::ranges::max_element(file_.candidates, {}, [&](const Setup::LayerFile& each) {
                return matches(profile, each.layers);
              });
    const std::ptrdiff_t found = matches(profile, file.layers);
    if (found < std::ssize(profile.layers)) {
      const std::string lack = fmt::format(
          "{} lacks {} of the {}, such as {}", in_quotes(file.name),
          std::ssize(profile.layers) - found, counted(profile.layers.size(), "layer"),
          in_quotes(std::ranges::find_if(
                        profile.layers,
                        [&](const LayerTime& layer) { return !file.layers.contains(layer.name); })
                        ->name,
                    60));
      const bool is_foreign = 2 * found < std::ssize(profile.layers);
      if (is_foreign && setup_.companion) throw Error(lack + "; export both files from one engine");
      records.warn_at(0, lack + (is_foreign ? ", so it is of another engine and is not used"
                                            : "; those have no shape"));
      if (is_foreign) return nullptr;
    }
    if (std::ranges::all_of(file.layers, [](const auto& layer) { return layer.second.op.empty(); }))
      records.warn_at(0,
                      in_quotes(file.name) +
                          " has only names; build the engine with --profilingVerbosity=detailed");
    return &file.layers;
  }

  void add(const Profile& profile, const std::string& prefix, Out& records) const {
    if (profile.layers.empty()) return;
    if (profile.iterations == 0)
      throw Error(
          "the profile has no count of iterations, so its times mean nothing; export it again");
    if (!profile.is_whole)
      records.malformed("cut profile", "the profile does not reach its end, so layers are missing",
                        profile.layers.back().line);
    const Layers* const layers = layers_for(profile, records);
    double total_ms = 0;
    for (const LayerTime& layer : profile.layers) {
      Kernel kernel =
          layers != nullptr && layers->contains(layer.name) ? layers->at(layer.name) : Kernel();
      kernel.library = "tensorrt";
      kernel.library_version = banner_.version;
      kernel.scope = prefix + "device";
      kernel.engine = "gpu";
      kernel.device_name = banner_.device;
      kernel.name = layer.name;
      if (kernel.op.empty()) kernel.op = op_named(layer.name);
      kernel.calls = kernel.iterations = profile.iterations;
      records.add(kernel, {{.time_ms = layer.total_ms / static_cast<double>(profile.iterations),
                            .line = layer.line},
                           layer.median_ms});
      total_ms += layer.total_ms;
    }
    const double rounding_ms =
        (0.01 * static_cast<double>(profile.layers.size())) + (total_ms / 1000);
    if (profile.stated_total_ms && std::fabs(total_ms - *profile.stated_total_ms) > rounding_ms)
      records.warn_at(
          0,
          fmt::format(
              "its layers add up to {:g} ms, but its total is {:g} ms; rows are missing or damaged",
              total_ms, *profile.stated_total_ms));
  }

  const Setup& setup_;
  const Setup::File& file_;
  Banner banner_;
  std::string json_;
  std::vector<Dump> dumps_;
};

}  // namespace perfhost::trtexec

PERFHOST_PARSER(perfhost::trtexec::TrtexecParser)
