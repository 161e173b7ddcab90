#include "output/file_types.hpp"

#include <filesystem>
#include <perfhost/text.hpp>

#include "output/compression.hpp"
#include "support/wording.hpp"

namespace perfhost::host {

std::optional<std::string> format_named_by(std::string_view path) {
  if (names_compressed_file(path)) path = cut_last(path, '.').before;
  const std::string dotted = to_lower(std::filesystem::path(path).extension().string());
  const std::string extension = dotted.empty() ? "" : dotted.substr(1);
  if (extension == "md") return "markdown";
  if (extension == "htm") return "html";
  if (is_among(extension, {"jsonl", "ndjson"})) return "json";
  if (is_among(extension, {"db", "sqlite3"})) return "sqlite";
  static const Names others{"arrow",   "csv", "doc",  "docx",     "feather", "gif",    "html",
                            "jpeg",    "jpg", "json", "markdown", "odp",     "ods",    "odt",
                            "parquet", "pdf", "png",  "ppt",      "pptx",    "sqlite", "svg",
                            "tex",     "tsv", "webp", "xls",      "xlsm",    "xlsx",   "xml",
                            "yaml",    "yml", "zip"};
  return is_among(extension, others) ? std::optional(extension) : std::nullopt;
}

}  // namespace perfhost::host
