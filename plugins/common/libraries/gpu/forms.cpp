#include "common/libraries/gpu/forms.hpp"

#include <fmt/core.h>

#include <map>

#include "common/base/files.hpp"

namespace perfhost::gpu {

std::vector<std::string> better_forms(
    const Binder& binder,
    const std::function<std::optional<Form>(std::size_t, std::string_view)>& form_of) {
  std::map<std::string, std::vector<std::pair<std::size_t, Form>>> runs;
  for (std::size_t input = 0; input < binder.input_count(); ++input) {
    if (const auto form = form_of(input, unpacked_name(binder.input_name(input))))
      runs[form->run].emplace_back(input, *form);
  }
  std::vector<std::string> better(binder.input_count());
  for (const auto& [run, files] : runs) {
    for (const auto& [input, own] : files) {
      int best = own.detail;
      for (const auto& [other, form] : files) {
        if (form.detail <= best || (own.has_kernels && !form.has_kernels) ||
            (own.has_copies && !form.has_copies))
          continue;
        best = form.detail;
        better[input] = binder.input_name(other);
      }
    }
  }
  return better;
}

std::string repeats(std::string_view better) {
  return fmt::format("is left out, since {} holds the same run", printable(file_name(better)));
}

}  // namespace perfhost::gpu
