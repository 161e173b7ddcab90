// Profilers write one run in several files, which a folder or a pattern then gives all together.
#pragma once

#include <functional>
#include <optional>
#include <perfhost/binder.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace perfhost::gpu {

/// What a file's name says of it.
struct Form {
  std::string run;  ///< equal for the files of one run
  int detail = 0;   ///< a trace has more than a summary
  bool has_kernels = true;
  bool has_copies = false;
};

/// For each input, the name of another that has all its work in more detail, or else empty text.
/// `form_of` gets the input's number, and its path without .gz or .zst.
std::vector<std::string> better_forms(
    const Binder& binder,
    const std::function<std::optional<Form>(std::size_t, std::string_view)>& form_of);

/// For Records::pass_over().
std::string repeats(std::string_view better);

}  // namespace perfhost::gpu
