# Holds the program against Kubernetes' own API server and controllers, and against recorded extender calls.
foreach(name admission_plugins configuration control_plane extenders)
  add_test(NAME upstream_${name} COMMAND python3 -B -W ignore::ResourceWarning -m unittest test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(upstream_${name} PROPERTIES LABELS system
                       ENVIRONMENT "STOWAGE=$<TARGET_FILE:stowage>;PYTHONPATH=${PROJECT_SOURCE_DIR}/reference")
endforeach()
