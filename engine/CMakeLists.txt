stowage_layer(engine stowage_model stowage_parallel absl::flat_hash_map absl::flat_hash_set absl::inlined_vector)
