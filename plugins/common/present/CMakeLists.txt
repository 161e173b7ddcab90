perfhost_add_common(present SOURCES chosen.cpp json.cpp readable.cpp shares.cpp xml.cpp
                    LINK common::relational common::base)
perfhost_add_common(straggler SOURCES straggler.cpp LINK common::present common::recording)
