find_path(DOCTEST_INCLUDE_DIR doctest/doctest.h REQUIRED)

# Debian's Python packages are for Debian's Python, which another may come before on the PATH.
find_program(SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)

# Test code takes longer to optimise than to run. The library under test keeps its own level.
add_compile_options(-O0)
if(STOWAGE_SANITIZE)
  add_compile_definitions(STOWAGE_SANITIZED)
endif()
add_custom_target(doctest_programs)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(stowage_test_support STATIC ${support_sources})
stowage_configure(stowage_test_support)
target_link_libraries(stowage_test_support PUBLIC stowage_plugins)
target_compile_definitions(stowage_test_support PUBLIC STOWAGE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Makes the program <folder>_test from every source file in and below a folder.
function(stowage_test folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_test ${sources})
  stowage_configure(${folder}_test)
  target_link_libraries(${folder}_test PRIVATE stowage_test_support ${ARGN})
  add_test(NAME ${folder} COMMAND ${folder}_test)
  set_tests_properties(${folder} PROPERTIES LABELS doctest)
  add_dependencies(doctest_programs ${folder}_test)
endfunction()

stowage_test(model)
stowage_test(cel)
stowage_test(kube stowage_kube)
stowage_test(controllers stowage_controllers)
stowage_test(engine)
stowage_test(api stowage_api)
stowage_test(questions stowage_api)
stowage_test(releases stowage_api)
stowage_test(perf stowage_perf)
add_subdirectory(embedding)
stowage_test(plugins)
stowage_test(plain)

if(TARGET stowage)
  add_test(NAME recorded COMMAND ${PROJECT_SOURCE_DIR}/reference/check --scores $<TARGET_FILE:stowage>)
  add_test(NAME rehearsed COMMAND ${PROJECT_SOURCE_DIR}/rehearsal/check $<TARGET_FILE:stowage>)
  set_tests_properties(recorded rehearsed PROPERTIES LABELS system ENVIRONMENT PYTHONDONTWRITEBYTECODE=1)
  add_test(NAME cli COMMAND ${SYSTEM_PYTHON} -B -m unittest discover -s ${CMAKE_CURRENT_SOURCE_DIR}/cli)
  set_tests_properties(cli PROPERTIES LABELS system ENVIRONMENT STOWAGE=$<TARGET_FILE:stowage>)
  add_subdirectory(upstream)
endif()

# fuzz_test runs the fuzz targets on seeded input. scripts/fuzz builds them with clang and libFuzzer.
stowage_test(fuzz stowage_perf)
if(STOWAGE_SANITIZE MATCHES "fuzzer")
  add_executable(stowage_fuzzer fuzz/entry.cpp fuzz/reading_targets.cpp fuzz/configuration_targets.cpp
                 fuzz/expression_target.cpp)
  stowage_configure(stowage_fuzzer)
  target_compile_definitions(stowage_fuzzer PRIVATE STOWAGE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_options(stowage_fuzzer PRIVATE -fsanitize=fuzzer)
  target_link_libraries(stowage_fuzzer PRIVATE stowage_perf)
endif()

if(TARGET stowage_bench)
  add_test(NAME benchmarks COMMAND ${PROJECT_SOURCE_DIR}/perf/goals --smoke $<TARGET_FILE:stowage_bench>)
  set_tests_properties(benchmarks PROPERTIES LABELS system ENVIRONMENT PYTHONDONTWRITEBYTECODE=1)
endif()

if(TARGET stowage)
  stowage_test(live stowage_live)
  add_test(NAME live_cluster COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/live/system/run $<TARGET_FILE:stowage>)
  add_test(NAME plan_scripts COMMAND ${PROJECT_SOURCE_DIR}/rehearsal/play-plans $<TARGET_FILE:stowage> --nodes 9)
  set_tests_properties(live_cluster plan_scripts PROPERTIES LABELS system SKIP_RETURN_CODE 77 COST 100
                       ENVIRONMENT PYTHONDONTWRITEBYTECODE=1)
endif()
