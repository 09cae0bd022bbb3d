stowage_layer(questions stowage_controllers absl::flat_hash_map)
