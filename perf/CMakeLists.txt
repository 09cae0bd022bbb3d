if(STOWAGE_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
