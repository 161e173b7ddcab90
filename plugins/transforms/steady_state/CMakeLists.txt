perfhost_add_plugin(steady_state
  SOURCES held_batch.cpp labelling.cpp marks.cpp part.cpp plugin.cpp
  LINK common::present common::profile common::recording common::base)
