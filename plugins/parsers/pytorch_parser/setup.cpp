#include "setup.hpp"

#include <fmt/core.h>

#include <fstream>
#include <perfhost/model/data_types.hpp>

#include "profile.hpp"

namespace perfhost::pytorch {
namespace {

/// The table's own spelling, which outlives the option. Empty for a type of unknown size.
std::string_view lasting_type(std::string_view name) {
  if (const model::DataType* plain = model::find_data_type(name)) return plain->name;
  const auto* block =
      std::ranges::find(model::block_types, to_lower(name), &model::BlockType::name);
  return block != std::end(model::block_types) ? block->name : "";
}

ExpertSizes parse_expert_sizes(const std::vector<std::string>& items) {
  constexpr std::string_view example = "top_k=4,inner=384,weights=mxfp4";
  ExpertSizes sizes;
  for (const std::string& item : items) {
    const std::string_view key = trim(cut(item, '=').before);
    const std::string_view value = trim(cut(item, '=').after);
    if ((key == "top_k" || key == "inner") && to_int(value) > 0) {
      (key == "top_k" ? sizes.top_k : sizes.inner) = *to_int(value);
    } else if (key == "weights" && !lasting_type(value).empty()) {
      sizes.weights = lasting_type(value);
    } else if (key == "dtype" && !model::dtype_class(value).empty()) {
      sizes.dtype = model::dtype_class(value);
    } else {
      throw OptionError("moe", fmt::format("moe has {}, but takes a positive top_k and inner, and "
                                           "types for weights and dtype, as in {}",
                                           in_quotes(item), example));
    }
  }
  if (sizes.top_k == 0 || sizes.inner == 0)
    throw OptionError("moe", fmt::format("moe needs both top_k and inner, as in {}", example));
  return sizes;
}

/// Keeps the host's events of a companion. A graph that lacks a launch fits no replay.
class CaptureReader : trace::Listener {
 public:
  explicit CaptureReader(const Setup& setup) : profile_(setup) {}

  Events read(const std::string& path, const std::string& name) && {
    trace::Reader reader(Profile::keys, *this);
    std::ifstream file(path, std::ios::binary);
    std::string piece(std::size_t{1} << 20U, '\0');
    while (file.read(piece.data(), std::ssize(piece)).gcount() > 0)
      reader.read(std::string_view(piece).substr(0, static_cast<std::size_t>(file.gcount())));
    reader.finish();
    if (!has_trace_)
      throw Error(fmt::format(
          "{} is no PyTorch trace; give the trace in which the program captures its graphs",
          in_quotes(name)));
    return std::move(profile_).release();
  }

 private:
  void event(const trace::Event& event) override { profile_.add_captured(event); }
  void thread_name(std::string_view, std::string_view, std::string_view) override {}
  void marker() override {}
  void invalid(std::int64_t, const char*) override {}
  void metadata(std::string_view, std::string_view) override {}
  void end(bool /*is_cut*/) override { has_trace_ = true; }

  Profile profile_;
  bool has_trace_ = false;
};

}  // namespace

Setup::Setup(const Options& given, const Binder& binder)
    : options(given), has_one_input(binder.input_count() == 1) {
  if (!options.moe.empty()) experts = parse_expert_sizes(options.moe);
  if (!options.companion) return;
  const std::string& name = options.companion->value;
  const std::string unpacked = binder.file_named_by("companion");
  try {
    capture = std::make_shared<Capture>(name, CaptureReader(*this).read(unpacked, name));
  } catch (const Error& error) {
    throw OptionError("companion", error.what());
  }
}

}  // namespace perfhost::pytorch
