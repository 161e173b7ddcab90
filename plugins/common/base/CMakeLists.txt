perfhost_add_common(base SOURCES text.cpp LINK fmt::fmt range-v3::range-v3)
