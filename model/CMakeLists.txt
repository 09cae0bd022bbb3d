stowage_layer(model PkgConfig::xxhash fmt::fmt)
