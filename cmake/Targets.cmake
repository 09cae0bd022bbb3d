# Gives a target the project's language level, warnings and sanitizers.
function(stowage_configure target)
  target_compile_features(${target} PRIVATE cxx_std_20)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON
                        CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  # Arithmetic as in Go: integers wrap, and a fused multiply-add would change scores.
  target_compile_options(${target} PRIVATE -fwrapv -ffp-contract=off)
  target_compile_options(${target} PRIVATE -fno-plt)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers)
  # GCC 12 reports these inside correct std::string and std::variant code once it is inlined.
  target_compile_options(${target} PRIVATE
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized -Wno-array-bounds -Wno-stringop-overflow>)
  if(CMAKE_UNITY_BUILD)
    # GCC takes a source file that a unity file includes for a header.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  endif()
  if(STOWAGE_WERROR)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
  if(STOWAGE_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=${STOWAGE_SANITIZE} -fno-sanitize-recover=all)
    target_link_options(${target} PRIVATE -fsanitize=${STOWAGE_SANITIZE})
  endif()
endfunction()

# Makes the static library stowage_<name> from every source file in and below the current folder.
function(stowage_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(stowage_${name} STATIC ${sources})
  stowage_configure(stowage_${name})
  set_property(GLOBAL APPEND PROPERTY STOWAGE_LAYERS stowage_${name})
  target_link_libraries(stowage_${name} PUBLIC ${ARGN})
  # Highway compiles a kernel file once for each instruction set by including it again.
  list(FILTER sources INCLUDE REGEX "kernels\\.cpp$")
  set_source_files_properties(${sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# Makes a shared library one that hosts link as stowage::<NAME>, and that is installed as lib<FILE>.so.
function(stowage_shared_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "NAME;FILE;SOVERSION;EXPORTS;HEADERS" "")
  stowage_configure(${target})
  add_library(stowage::${arg_NAME} ALIAS ${target})
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/${arg_EXPORTS})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${arg_NAME} OUTPUT_NAME ${arg_FILE}
                        VERSION ${PROJECT_VERSION} SOVERSION ${arg_SOVERSION}
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} LINK_DEPENDS ${exports})
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports} LINKER:--as-needed)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${arg_HEADERS}>)
  if(STOWAGE_INSTALL)
    install(TARGETS ${target} EXPORT stowage INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(DIRECTORY ${arg_HEADERS}/ TYPE INCLUDE)
  endif()
endfunction()
