add_library(perfhost_sdk INTERFACE)
add_library(perfhost::sdk ALIAS perfhost_sdk)
target_include_directories(perfhost_sdk INTERFACE include)
target_compile_features(perfhost_sdk INTERFACE cxx_std_20)

include(cmake/perfhost-plugin.cmake)

# find_package(perfhost) works on the build tree as on the install tree.
include(CMakePackageConfigHelpers)
set(package_dir ${PROJECT_BINARY_DIR}/lib/cmake/perfhost)
foreach(file perfhost-config.cmake perfhost-plugin.cmake plugin.map)
  configure_file(cmake/${file} ${package_dir}/${file} COPYONLY)
endforeach()
write_basic_package_version_file(${package_dir}/perfhost-config-version.cmake
                                 COMPATIBILITY AnyNewerVersion)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
install(DIRECTORY ${package_dir} DESTINATION lib/cmake)
install(DIRECTORY include/perfhost DESTINATION include)

foreach(folder common parser serial-parser document-parser transform sink pack pack/devices
               pack/formats pack/pipelines/advice pack/pipelines/work)
  string(MAKE_C_IDENTIFIER templates/${folder} name)
  perfhost_add_data(${name} templates/${folder} templates/${folder}/*.*)
endforeach()
