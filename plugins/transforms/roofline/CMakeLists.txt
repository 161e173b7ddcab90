perfhost_add_plugin(roofline SOURCES calls.cpp kernels.cpp machines.cpp plugin.cpp roof.cpp slices.cpp
                    LINK common::devices common::model fmt::fmt)
