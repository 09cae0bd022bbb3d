stowage_layer(cel)
target_link_libraries(stowage_cel PRIVATE fmt::fmt PkgConfig::re2 taocpp::pegtl utf8cpp absl::strings)
