# The runner is part of the program, not of the library.
if(STOWAGE_BUILD_PROGRAMS OR STOWAGE_BUILD_TESTS)
  add_subdirectory(scheduler_perf)
endif()

if(STOWAGE_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
