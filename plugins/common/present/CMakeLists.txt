perfhost_add_common(present SOURCES chosen.cpp json.cpp LINK common::relational)
