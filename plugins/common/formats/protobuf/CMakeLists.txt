find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
perfhost_add_common(protobuf SOURCES message.cpp LINK common::base)
target_include_directories(common_protobuf SYSTEM PUBLIC ${PROTOZERO_INCLUDE_DIR})
