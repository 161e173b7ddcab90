find_package(Threads REQUIRED)

perfhost_add_common(devices
  SOURCES bandwidth.cpp catalog.cpp device.cpp device_file.cpp isa.cpp probe.cpp processor.cpp
  LINK tomlplusplus::tomlplusplus Threads::Threads common::base)
perfhost_add_data(devices devices files/*.toml)
add_dependencies(common_devices devices)
