file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(stowage_c SHARED ${sources})
stowage_shared_library(stowage_c NAME c FILE stowage SOVERSION ${PROJECT_VERSION_MAJOR} EXPORTS exports.map
                       HEADERS ${CMAKE_CURRENT_SOURCE_DIR}/include)
target_link_libraries(stowage_c PRIVATE stowage_api)
