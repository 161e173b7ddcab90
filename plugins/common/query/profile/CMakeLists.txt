perfhost_add_common(profile SOURCES identities.cpp profile.cpp LINK common::relational)
