find_package(simdjson REQUIRED)
perfhost_add_common(trace SOURCES boundary.cpp decoder.cpp envelope.cpp json.cpp reader.cpp
                    LINK common::text)
target_link_libraries(common_trace PRIVATE simdjson::simdjson)
