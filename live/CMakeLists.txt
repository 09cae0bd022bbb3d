find_package(prometheus-cpp REQUIRED)
find_package(spdlog REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

stowage_layer(live stowage_api prometheus-cpp::core spdlog::spdlog PkgConfig::httplib)
set_source_files_properties(observe/status_server.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
