stowage_layer(planning stowage_questions absl::flat_hash_map PkgConfig::coin)
