perfhost_add_common(export SOURCES chosen.cpp json.cpp LINK common::relational)
