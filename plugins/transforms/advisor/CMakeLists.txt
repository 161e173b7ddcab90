perfhost_add_plugin(advisor
  SOURCES plugin.cpp rejections.cpp report.cpp rule.cpp timelines.cpp workload.cpp
          rules/added.cpp rules/caveats.cpp rules/creation.cpp rules/fallbacks.cpp rules/fusion.cpp
          rules/kernels.cpp rules/reorders.cpp rules/steps.cpp
  LINK common::onednn common::straggler common::profile common::model common::base)
