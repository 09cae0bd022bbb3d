find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(stowage_bench ${sources})
stowage_configure(stowage_bench)
set_target_properties(stowage_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The same allocator as the stowage program, so that the figures carry over to it.
if(NOT STOWAGE_SANITIZE)
  find_package(mimalloc REQUIRED)
  target_link_libraries(stowage_bench PRIVATE mimalloc)
  set(allocator ${PROJECT_SOURCE_DIR}/frontends/cli/allocator.cpp)
  target_sources(stowage_bench PRIVATE ${allocator})
  set_source_files_properties(${allocator} PROPERTIES COMPILE_DEFINITIONS STOWAGE_MIMALLOC)
endif()
target_link_libraries(stowage_bench PRIVATE stowage_api benchmark::benchmark)
