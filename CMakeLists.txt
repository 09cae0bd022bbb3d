cmake_minimum_required(VERSION 3.25)
project(stowage VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Batch placement with the decisions of kube-scheduler")

option(STOWAGE_BUILD_PROGRAMS "Build the stowage program" ${PROJECT_IS_TOP_LEVEL})
option(STOWAGE_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(STOWAGE_BUILD_BENCHMARKS "Build the benchmark suite" ${PROJECT_IS_TOP_LEVEL})
option(STOWAGE_INSTALL "Add the libraries to the install step" ${PROJECT_IS_TOP_LEVEL})
option(STOWAGE_WERROR "Treat compiler warnings as errors" ${PROJECT_IS_TOP_LEVEL})
set(STOWAGE_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

# Each layer includes only those before it.
add_subdirectory(parallel)
add_subdirectory(model)
add_subdirectory(cel)
add_subdirectory(engine)
add_subdirectory(plugins)
add_subdirectory(kube)
add_subdirectory(controllers)
add_subdirectory(questions)
add_subdirectory(planning)
add_subdirectory(api)
add_subdirectory(perf)
add_subdirectory(frontends/c)
add_subdirectory(packaging)

if(STOWAGE_BUILD_PROGRAMS)
  add_subdirectory(live)
  add_subdirectory(frontends/cli)
  add_dependencies(stowage stowage_cpp stowage_c)  # So that a build of the program can be installed.
endif()

if(STOWAGE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
