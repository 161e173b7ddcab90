# The .deb, and the install component "bundled" that makes a tarball or a wheel self-contained.

install(CODE "
  set(plugin_dir ${PERFHOST_PLUGIN_DIR})
  set(bundle_dir ${PERFHOST_BUNDLE_DIR})
  set(build_dir [[${PROJECT_BINARY_DIR}]])
  include([[${CMAKE_CURRENT_LIST_DIR}/bundle.cmake]])"
  COMPONENT bundled EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "perfhost maintainers")
set(CPACK_PACKAGE_DESCRIPTION
    "Reads the traces of PyTorch, JAX, Nsight and rocprof, and the logs of oneDNN and other libraries.\nIncludes the plugin SDK.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++")
include(CPack)
