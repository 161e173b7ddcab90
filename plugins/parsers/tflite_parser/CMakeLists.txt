find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h REQUIRED)
perfhost_add_plugin(tflite_parser
  SOURCES block.cpp emit.cpp join.cpp log_prefix.cpp model_file.cpp model_work.cpp node_type.cpp
          plugin.cpp reader.cpp row.cpp table_columns.cpp
  LINK common::table common::model common::base)
target_include_directories(tflite_parser SYSTEM PRIVATE ${FLATBUFFERS_INCLUDE_DIR})
