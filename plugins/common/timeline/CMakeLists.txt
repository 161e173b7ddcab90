pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET GLOBAL re2)

perfhost_add_common(timeline
  SOURCES context.cpp intervals.cpp lanes.cpp launches.cpp spans.cpp steps.cpp
  LINK common::base PkgConfig::RE2)
# What stages make of spans. Parsers need none of it.
perfhost_add_common(recording
  SOURCES alignment.cpp alphabet.cpp breakdown.cpp conduct.cpp consensus.cpp cpu_graph.cpp
          device_graph.cpp host_activity.cpp host_lane.cpp job.cpp matching.cpp recording.cpp
          recording_steps.cpp repeats.cpp replay.cpp replay_reader.cpp schedule.cpp search.cpp
  LINK common::timeline common::model)
set_target_properties(common_recording PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
