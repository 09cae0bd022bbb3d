stowage_layer(api stowage_questions absl::cleanup absl::flat_hash_map)
target_include_directories(stowage_api PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/include)
target_compile_definitions(stowage_api PRIVATE STOWAGE_VERSION="${PROJECT_VERSION}")
