perfhost_add_plugin(advisor
  SOURCES plugin.cpp rejections.cpp rule.cpp workload.cpp
          rules/caveats.cpp rules/creation.cpp rules/kernels.cpp rules/reorders.cpp
  LINK common::onednn common::present common::profile common::model common::base)
