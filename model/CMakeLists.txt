stowage_layer(model PkgConfig::xxhash fmt::fmt utf8cpp)
