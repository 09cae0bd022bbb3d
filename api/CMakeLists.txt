stowage_layer(api stowage_planning absl::cleanup absl::flat_hash_map absl::strings)
target_include_directories(stowage_api PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/include)
target_compile_definitions(stowage_api PRIVATE STOWAGE_VERSION="${PROJECT_VERSION}")
