perfhost_add_common(comparison
  SOURCES basis.cpp change.cpp matching.cpp measure.cpp pooling.cpp runs.cpp
  LINK common::profile common::base)
