add_library(perfhost_sdk INTERFACE)
add_library(perfhost::sdk ALIAS perfhost_sdk)
target_include_directories(perfhost_sdk INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_features(perfhost_sdk INTERFACE cxx_std_20)

include(cmake/perfhost-plugin.cmake)
