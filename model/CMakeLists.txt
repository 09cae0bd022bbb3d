stowage_layer(model PkgConfig::xxhash absl::flat_hash_set fmt::fmt utf8cpp)
