stowage_layer(kube stowage_plugins simdjson::simdjson PkgConfig::yaml ZLIB::ZLIB CURL::libcurl utf8cpp
              absl::inlined_vector)
target_link_libraries(stowage_kube PRIVATE absl::strings absl::time)
