perfhost_add_common(profile SOURCES identities.cpp profile.cpp wording.cpp LINK common::relational)
