find_package(CLI11 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "arguments/parser\\.cpp$")
add_executable(stowage ${sources})
stowage_configure(stowage)
set_target_properties(stowage PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(stowage PRIVATE STOWAGE_VERSION="${PROJECT_VERSION}")

# The sanitizers bring their own allocator. mimalloc comes first, so that its operator new is the one used.
if(NOT STOWAGE_SANITIZE)
  find_package(mimalloc REQUIRED)
  target_link_libraries(stowage PRIVATE mimalloc)
  set_source_files_properties(allocator.cpp PROPERTIES COMPILE_DEFINITIONS STOWAGE_MIMALLOC)
endif()
target_link_libraries(stowage PRIVATE stowage_perf)
target_link_libraries(stowage PRIVATE stowage_live stowage_api absl::flat_hash_map absl::strings absl::time fmt::fmt
                      OpenSSL::Crypto)

# CLI11 is slow to optimise. Of several copies of a standard template the linker keeps the first, so the ones that
# are not optimised must come last: std::string::push_back would otherwise be slow for the whole program.
add_library(stowage_arguments STATIC arguments/parser.cpp)
stowage_configure(stowage_arguments)
target_compile_options(stowage_arguments PRIVATE -O0)
target_link_libraries(stowage_arguments PRIVATE CLI11::CLI11)
get_property(layers GLOBAL PROPERTY STOWAGE_LAYERS)
list(REVERSE layers)
target_link_libraries(stowage PRIVATE ${layers} stowage_arguments)

# kubectl runs any program named kubectl-NAME as `kubectl NAME`.
add_custom_command(TARGET stowage POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink stowage ${PROJECT_BINARY_DIR}/kubectl-stowage)
include(GNUInstallDirs)
install(TARGETS stowage)
install(FILES ${PROJECT_BINARY_DIR}/kubectl-stowage TYPE BIN)
