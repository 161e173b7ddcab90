find_package(Boost 1.74 REQUIRED)
perfhost_add_common(base SOURCES numbers.cpp text.cpp LINK fmt::fmt range-v3::range-v3)
