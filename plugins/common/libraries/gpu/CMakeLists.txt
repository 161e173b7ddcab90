perfhost_add_common(gpu
  SOURCES capture.cpp forms.cpp host_events.cpp records.cpp
  LINK common::timeline common::base)
