# The C++ library is the api layer with all that it needs.
add_library(stowage_cpp SHARED $<TARGET_OBJECTS:stowage_api>)
# It passes structs by value, so a minor release that adds a field must not load into an older program.
stowage_shared_library(stowage_cpp NAME stowage FILE stowage-cpp
                       SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} EXPORTS exports.map
                       HEADERS ${PROJECT_SOURCE_DIR}/api/include)
target_link_libraries(stowage_cpp PRIVATE stowage_api)
target_compile_features(stowage_cpp INTERFACE cxx_std_20)

if(NOT STOWAGE_INSTALL)
  return()
endif()

# find_package(stowage). The libraries are shared and their headers include no dependency's, so it finds no more.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/stowage)
install(EXPORT stowage NAMESPACE stowage:: FILE stowage-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(stowage-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/stowage-config-version.cmake DESTINATION ${package_folder})

# pkg-config. Its paths are relative to the file, so that the tree can be moved or unpacked anywhere.
file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(library stowage stowage-cpp)
  configure_file(library.pc.in ${library}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${library}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

install(DIRECTORY ${PROJECT_SOURCE_DIR}/frontends/go DESTINATION ${CMAKE_INSTALL_DATADIR}/stowage
        PATTERN *_test.go EXCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/api/schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/stowage)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC RENAME copyright)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The stowage project" CACHE STRING "The Maintainer field of the .deb")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION admin)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "The stowage program, and its libraries and headers for C and C++.")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
  include(CPack)
endif()
