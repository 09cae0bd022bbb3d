stowage_layer(controllers stowage_kube)
target_include_directories(stowage_controllers PUBLIC ${PROJECT_SOURCE_DIR}/api/include)

# The table of custom kinds is built in as a string literal.
file(READ kinds/kinds.yaml kinds)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS kinds/kinds.yaml)
file(CONFIGURE OUTPUT generated/built_in_kinds.inc CONTENT "R\"yaml(@kinds@)yaml\"\n" @ONLY)
target_include_directories(stowage_controllers PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
