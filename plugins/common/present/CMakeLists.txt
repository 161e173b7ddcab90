perfhost_add_common(present SOURCES chosen.cpp json.cpp readable.cpp shares.cpp LINK common::relational common::base)
