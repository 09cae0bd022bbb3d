# A project that fetches stowage from STOWAGE_URL, and builds the examples against it.
cmake_minimum_required(VERSION 3.25)
project(fetching_host LANGUAGES C CXX)

include(FetchContent)
FetchContent_Declare(stowage GIT_REPOSITORY ${STOWAGE_URL} GIT_TAG main)
FetchContent_MakeAvailable(stowage)

foreach(example embed-cpp embed-c custom-plugin)
  add_subdirectory(${stowage_SOURCE_DIR}/examples/${example} ${example})
endforeach()
