perfhost_add_plugin(aggregate
  SOURCES choices.cpp groups.cpp heaviest.cpp members.cpp outputs.cpp per_iteration.cpp plugin.cpp spread.cpp
          sums.cpp times.cpp windows.cpp
  LINK common::expression)
