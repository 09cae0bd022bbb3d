stowage_layer(kube stowage_plugins simdjson::simdjson PkgConfig::yaml ZLIB::ZLIB CURL::libcurl)
