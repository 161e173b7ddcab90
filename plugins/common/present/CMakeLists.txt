perfhost_add_common(present SOURCES chosen.cpp json.cpp readable.cpp LINK common::relational)
