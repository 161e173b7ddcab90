perfhost_add_plugin(onednn_parser
  SOURCES plugin.cpp header.cpp kernel.cpp layout.cpp mend.cpp shape.cpp survey.cpp
  LINK common::onednn common::model common::base)
