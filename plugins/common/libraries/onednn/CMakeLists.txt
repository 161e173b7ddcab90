perfhost_add_common(onednn SOURCES attributes.cpp memory.cpp version.cpp LINK common::model)
