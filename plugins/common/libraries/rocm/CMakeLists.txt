perfhost_add_common(rocm
  SOURCES arguments.cpp blas.cpp blas_functions.cpp call_log.cpp commands.cpp machine.cpp
          results.cpp table.cpp
  LINK common::model common::table common::base)
