// The only file that includes Boost.DLL, which is slow to compile.
#define BOOST_DLL_USE_STD_FS
#include <dlfcn.h>
#include <fmt/format.h>

#include <boost/dll/shared_library.hpp>
#include <deque>
#include <filesystem>
#include <mutex>

#include "loader/plugin.hpp"
#include "support/activity.hpp"
#include "support/failure.hpp"

namespace perfhost::host {
namespace {

/// Arrays hold pointers into a plugin's code, so no library is ever unloaded, not even at exit.
const boost::dll::shared_library& keep_for_good(boost::dll::shared_library library) {
  static std::mutex mutex;
  static auto* const libraries = new std::deque<boost::dll::shared_library>;
  const std::scoped_lock lock(mutex);
  return libraries->emplace_back(std::move(library));
}

}  // namespace

Plugin load_plugin(const std::string& file, bool is_shipped) {
  const ActivityScope activity(file.c_str());
  const std::string path = std::filesystem::absolute(file).string();
  std::error_code error;
  // Binding every symbol now makes a missing one an error here, and not a crash later. The linker
  // has checked those of the shipped plugins, most of which a run only asks for a score.
  namespace mode = boost::dll::load_mode;
  boost::dll::shared_library opened(path, error, is_shipped ? mode::rtld_lazy : mode::rtld_now);
  if (error) {
    // The error code is the same for every cause; the reason is in dlerror().
    const char* said = dlerror();
    std::string_view reason = said != nullptr ? said : "the system gives no reason";
    consume(reason, fmt::format("{}: ", path));
    throw Failure(fmt::format("it cannot be loaded as a shared library: {}", reason));
  }
  const boost::dll::shared_library& library = keep_for_good(std::move(opened));
  if (!library.has("perfhost_entry")) {
    throw Failure("it does not export perfhost_entry, so it is not a perfhost plugin");
  }
  const perfhost_plugin* descriptor = nullptr;
  try {
    descriptor = library.get<const perfhost_plugin*()>("perfhost_entry")();
  } catch (...) {
    throw Failure("it let an exception escape from perfhost_entry");
  }
  return adopt_plugin(descriptor, file);
}

}  // namespace perfhost::host
