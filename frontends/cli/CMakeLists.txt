find_package(CLI11 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(stowage ${sources})
stowage_configure(stowage)
set_target_properties(stowage PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_source_files_properties(arguments/parser.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)
target_compile_definitions(stowage PRIVATE STOWAGE_VERSION="${PROJECT_VERSION}")

# The sanitizers bring their own allocator. mimalloc comes first, so that its operator new is the one used.
if(NOT STOWAGE_SANITIZE)
  find_package(mimalloc REQUIRED)
  target_link_libraries(stowage PRIVATE mimalloc)
  set_source_files_properties(allocator.cpp PROPERTIES COMPILE_DEFINITIONS STOWAGE_MIMALLOC)
endif()
target_link_libraries(stowage PRIVATE stowage_perf)
target_link_libraries(stowage PRIVATE stowage_live stowage_api CLI11::CLI11 absl::flat_hash_map absl::strings fmt::fmt)

# kubectl runs any program named kubectl-NAME as `kubectl NAME`.
add_custom_command(TARGET stowage POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink stowage ${PROJECT_BINARY_DIR}/kubectl-stowage)
include(GNUInstallDirs)
install(TARGETS stowage)
install(FILES ${PROJECT_BINARY_DIR}/kubectl-stowage TYPE BIN)
