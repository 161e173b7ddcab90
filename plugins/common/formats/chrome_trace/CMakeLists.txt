find_package(simdjson REQUIRED)
perfhost_add_common(chrome_trace SOURCES boundary.cpp decoder.cpp envelope.cpp forms.cpp json.cpp
                    open_events.cpp reader.cpp slices.cpp threads.cpp
                    LINK common::timeline)
target_link_libraries(common_chrome_trace PRIVATE simdjson::simdjson)
