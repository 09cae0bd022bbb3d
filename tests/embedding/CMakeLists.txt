# Programs that use the shared libraries as a host does.
function(stowage_host_test name source library)
  add_executable(${name} ${source})
  target_compile_options(${name} PRIVATE -Wall -Wextra -Wno-missing-field-initializers -Werror)
  target_link_libraries(${name} PRIVATE ${library})
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
  if(STOWAGE_SANITIZE)
    target_compile_options(${name} PRIVATE -fsanitize=${STOWAGE_SANITIZE} -fno-sanitize-recover=all)
    target_link_options(${name} PRIVATE -fsanitize=${STOWAGE_SANITIZE})
    set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)  # For the C++ part of the sanitizers.
  endif()
  add_test(NAME ${name} COMMAND ${name})
endfunction()

stowage_host_test(c_interface c_interface.c stowage::c)
target_compile_options(c_interface PRIVATE -std=c99 -pedantic)
set_tests_properties(c_interface PROPERTIES LABELS c)

# Go cannot load a library that was built with a sanitizer, and flat_memory would measure the sanitizer's heap.
if(STOWAGE_SANITIZE)
  return()
endif()
find_program(PYTHON python3 REQUIRED)
find_program(GO go REQUIRED)

# Makes <page>.<language> of the code in docs/<page>.md.
function(stowage_extract_code page language)
  set(inputs ${CMAKE_CURRENT_SOURCE_DIR}/extract_code.py ${PROJECT_SOURCE_DIR}/docs/${page}.md)
  add_custom_command(OUTPUT ${page}.${language} COMMAND ${PYTHON} ${inputs} ${page}.${language} DEPENDS ${inputs})
endfunction()

stowage_host_test(flat_memory flat_memory.cpp stowage::stowage)

stowage_extract_code(embedding cpp)
stowage_extract_code(embedding c)
stowage_extract_code(embedding go)
stowage_extract_code(plugins cpp)
stowage_host_test(docs_embedding embedding.cpp stowage::stowage)
stowage_host_test(docs_embedding_c embedding.c stowage::c)
stowage_host_test(docs_plugins plugins.cpp stowage::stowage)
add_custom_target(docs_embedding_go ALL DEPENDS embedding.go)

add_test(NAME exported_symbols COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/exported_symbols.sh
         $<TARGET_FILE:stowage_c> $<TARGET_FILE:stowage_cpp>)

# Go finds the library of this build through a pkg-config file of its own.
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/stowage.pc "Name: stowage\nDescription: Not installed\nVersion: ${PROJECT_VERSION}
Cflags: -I${PROJECT_SOURCE_DIR}/frontends/c/include\nLibs: -L${PROJECT_BINARY_DIR} -lstowage\n")
add_test(NAME go COMMAND ${GO} test -count=1 .)
add_test(NAME docs_embedding_go COMMAND ${GO} run ${CMAKE_CURRENT_BINARY_DIR}/embedding.go)
# Go's cache does not notice that pkg-config names another folder, so each build has its own.
set(go_variables PKG_CONFIG_PATH=${CMAKE_CURRENT_BINARY_DIR} LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}
    GOCACHE=${CMAKE_CURRENT_BINARY_DIR}/go-cache GOFLAGS=-buildvcs=false GOPROXY=off)
set_tests_properties(go docs_embedding_go PROPERTIES LABELS system WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/frontends/go
                     ENVIRONMENT "${go_variables}")
if(NOT TARGET stowage)
  return()
endif()

add_executable(ask_c ask.c)
target_link_libraries(ask_c PRIVATE stowage::c)
add_test(NAME go_without_cgo COMMAND ${GO} test -count=1 . WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/frontends/go)
set_tests_properties(go_without_cgo PROPERTIES LABELS system
                     ENVIRONMENT "${go_variables};CGO_ENABLED=0;STOWAGE=$<TARGET_FILE:stowage>")
add_test(NAME languages COMMAND ${SYSTEM_PYTHON} -B -m unittest discover -s ${CMAKE_CURRENT_SOURCE_DIR})
set(language_variables STOWAGE=$<TARGET_FILE:stowage> STOWAGE_LIBRARY=$<TARGET_FILE:stowage_c> ASK_C=$<TARGET_FILE:ask_c>
    PYTHONPATH=${PROJECT_SOURCE_DIR}/frontends/python)
set_tests_properties(languages PROPERTIES LABELS system ENVIRONMENT "${go_variables};${language_variables}")
