perfhost_add_plugin(steady_state
  SOURCES alphabet.cpp labelling.cpp part.cpp plugin.cpp repeats.cpp schedule.cpp
  LINK common::present common::profile common::model common::timeline common::base)
