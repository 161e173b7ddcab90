// A file's bytes, without a copy on the heap.
#pragma once

#include <boost/interprocess/file_mapping.hpp>
#include <boost/interprocess/mapped_region.hpp>
#include <filesystem>
#include <string>
#include <string_view>

namespace perfhost {

class MappedFile {
 public:
  /// For a path that the host gave.
  explicit MappedFile(const std::string& path) {
    namespace ipc = boost::interprocess;
    if (std::filesystem::file_size(path) > 0)
      region_ = ipc::mapped_region(ipc::file_mapping(path.c_str(), ipc::read_only), ipc::read_only);
  }

  std::string_view bytes() const {
    return {static_cast<const char*>(region_.get_address()), region_.get_size()};
  }

 private:
  boost::interprocess::mapped_region region_;
};

}  // namespace perfhost
