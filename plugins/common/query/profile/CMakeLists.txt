find_package(Boost 1.74 REQUIRED)
perfhost_add_common(profile SOURCES identities.cpp profile.cpp sites.cpp
                    LINK common::relational Boost::headers)
