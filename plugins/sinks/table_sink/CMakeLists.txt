perfhost_add_plugin(table_sink SOURCES cut.cpp display.cpp fit.cpp plugin.cpp print.cpp
                    LINK common::sheet)
