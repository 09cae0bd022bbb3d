stowage_layer(engine stowage_model stowage_parallel absl::cleanup absl::flat_hash_map absl::flat_hash_set absl::inlined_vector)

# An attempt runs through many small functions in many files. As one unit, they can all be inlined.
set_target_properties(stowage_engine PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(stowage_engine PRIVATE $<$<AND:$<CXX_COMPILER_ID:GNU>,$<CONFIG:Release>>:--param=inline-unit-growth=100>)
