perfhost_add_plugin(tflite_parser
  SOURCES block.cpp emit.cpp log_prefix.cpp node_type.cpp plugin.cpp reader.cpp row.cpp
          table_columns.cpp
  LINK common::table common::model common::base)
