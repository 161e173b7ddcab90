perfhost_add_common(benchdnn SOURCES attributes.cpp command.cpp drivers.cpp problem.cpp
                    LINK common::onednn common::base)
