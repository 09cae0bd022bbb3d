stowage_layer(controllers stowage_kube)
target_include_directories(stowage_controllers PUBLIC ${PROJECT_SOURCE_DIR}/api/include)
