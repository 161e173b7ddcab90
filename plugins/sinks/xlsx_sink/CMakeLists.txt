pkg_check_modules(xlsxwriter REQUIRED IMPORTED_TARGET xlsxwriter)
perfhost_add_plugin(xlsx_sink SOURCES plugin.cpp workbook.cpp
                    LINK common::present PkgConfig::xlsxwriter)
