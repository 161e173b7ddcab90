#include "cli/listing.hpp"

#include <fmt/core.h>

#include <perfhost/text.hpp>

#include "engine/job.hpp"
#include "pipeline/includes.hpp"

namespace perfhost::host {
namespace {

class Listing {
 public:
  Listing(Page& page, const Installation& installation, Catalog& catalog)
      : page_(page), installation_(installation), catalog_(catalog), packs_(installation.packs()) {}

  void write() {
    add_files(installation_.pipelines(), [&](const std::string& name, const std::string& /*file*/) {
      const Pipeline pipeline = load_pipeline(name, installation_);
      pipeline.problems.throw_if_any();
      return Entry{pipeline.group, pipeline.description};
    });
    add_plugins();
    add_devices();
    for (const auto& [title, folder] :
         {std::pair{"Work models", "pipelines/work"}, {"Advice rules", "pipelines/advice"}}) {
      const std::string group = title;
      add_files(find_in_packs(packs_, folder),
                [&](const std::string& /*name*/, const std::string& file) {
                  check_behind_roofline({{"use", {{{file, true}}, false, {"list"}}}});
                  return Entry{group, read_pipeline(file).description};
                });
    }
    if (!packs_.empty())
      page_.paragraph(
          fmt::format("Packs, in the order of precedence:\n  {}", join(packs_, "\n  ")));
    if (!unused_.empty())
      page_.paragraph(fmt::format("Files that are not used:\n{}", join(unused_, "\n")));
  }

 private:
  struct Entry {
    std::string group, description;
  };

  bool is_shipped(const std::string& file) const {
    return file.starts_with(installation_.data_directory() + '/') &&
           !file.starts_with(installation_.data_directory() + "/packs/");
  }

  static std::string with_origin(std::string_view text, const std::string& file) {
    return fmt::format("{}{}(from {})", text, text.empty() ? "" : " ", file);
  }

  void add_unused(const std::string& file, std::string_view reason) {
    const std::string_view first = cut(reason, '\n').before;
    unused_.push_back(first.starts_with(file) ? fmt::format("  {}", first)
                                              : fmt::format("  {}: {}", file, first));
  }

  /// `describe(name, file)` gives an Entry, or throws a Failure if the file is broken.
  void add_files(const FilesByName& files, auto describe) {
    std::map<std::string, std::vector<Names>> groups;
    for (const auto& [name, paths] : files) {
      for (std::size_t i = 1; i < paths.size(); ++i)
        add_unused(paths[i], "it is shadowed by " + paths.front());
      try {
        const Entry entry = describe(name, paths.front());
        const std::string_view summary = cut(entry.description, '\n').before;
        groups[entry.group].push_back({name, is_shipped(paths.front())
                                                 ? std::string(summary)
                                                 : with_origin(summary, paths.front())});
      } catch (const Failure& failure) {
        add_unused(paths.front(), failure.what());
      }
    }
    for (const auto& [title, rows] : groups) page_.table({title}, rows);
  }

  void add_plugins() {
    for (const auto& [kind, title] :
         {std::pair{"parser", "Parsers"}, {"transform", "Transforms"}, {"sink", "Sinks"}}) {
      std::vector<Names> rows;
      for (const Plugin* plugin : catalog_.all()) {
        if (plugin->kind() != kind) continue;
        rows.push_back({plugin->name, catalog_.is_shipped(*plugin)
                                          ? plugin->summary()
                                          : with_origin(plugin->summary(), plugin->file)});
      }
      page_.table({title}, rows);
    }
    for (const Catalog::Unused& file : catalog_.unused()) add_unused(file.file, file.reason);
  }

  void add_devices() {
    FilesByName files =
        find_in_packs(packs_, "devices", installation_.data_directory() + "/devices");
    Names shipped;
    std::erase_if(files, [&](const auto& entry) {
      if (is_shipped(entry.second.front())) shipped.push_back(entry.first);
      return is_shipped(entry.second.front());
    });
    page_.paragraph("Shipped devices: " + join(shipped));
    add_files(files, [&](const std::string& /*name*/, const std::string& file) {
      check_behind_roofline({{"use", {{{std::string("parts/rate.toml")}}, false, {"list"}}},
                             {"device", {{{file, true}}, false, {"list"}}}});
      return Entry{"Devices", ""};
    });
  }

  /// Only the plugins know whether a device or a formula is right, so a run with the stage is
  /// planned.
  void check_behind_roofline(Settings keys) const {
    Pipeline pipeline = parse_pipeline(
        "stage = [{use = 'auto'}, {use = 'parts/rate.toml'}, {use = 'csv_sink'}]", "list");
    pipeline.stages.insert(pipeline.stages.end() - 1, StageSpec{{"list"}, std::move(keys)});
    resolve_includes(pipeline, installation_);
    pipeline.packs.clear();
    NullListener listener;
    Job(installation_, std::move(pipeline), {}, {}, listener).check([](const Plan& /*plan*/) {});
  }

  Page& page_;
  const Installation& installation_;
  Catalog& catalog_;
  Names packs_;
  Names unused_;
};

}  // namespace

void list_all(Page& page, const Installation& installation, Catalog& catalog) {
  Listing(page, installation, catalog).write();
}

}  // namespace perfhost::host
