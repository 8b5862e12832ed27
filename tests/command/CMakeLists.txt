# Tests that run the built command.
add_library(ct_expectations STATIC expectation.c)
ct_source_target(ct_expectations)
target_include_directories(ct_expectations PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(ct_expectations PUBLIC ct_test_support)

function(ct_add_command_test source)
  get_filename_component(name ${source} NAME_WE)
  ct_add_test(command_${name} SOURCES ${source} LIBRARIES ct_expectations)
endfunction()

foreach(source audit.c baseline.c usage.c reports.c terminal.c hygiene.c right.c verdicts.c
               ${CT_ARCH}/divides.c ${CT_ARCH}/sweeps.c)
  ct_add_command_test(${source})
endforeach()
target_link_libraries(test_command_audit PRIVATE ${CMAKE_DL_LIBS})
set_tests_properties(command_sweeps PROPERTIES LABELS slow)

foreach(source formats.c manual.c probe.c shards.c)
  ct_add_command_test(${source})
endforeach()
target_compile_definitions(test_command_manual PRIVATE MANUAL="${PROJECT_BINARY_DIR}/manual")
add_dependencies(test_command_manual ct_manual)
target_compile_definitions(test_command_probe PRIVATE "BUILD_FLAGS=\"${CMAKE_C_FLAGS}\"")

add_subdirectory(counters)

find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  add_subdirectory(${PROJECT_SOURCE_DIR}/examples/pocl ${PROJECT_BINARY_DIR}/examples/pocl)
  ct_add_command_test(${CT_ARCH}/pocl.c)
  target_compile_definitions(test_command_pocl PRIVATE POCL_SUBJECT="$<TARGET_FILE:pocl_subject>")
  add_dependencies(test_command_pocl pocl_subject)
  set_tests_properties(command_pocl PROPERTIES LABELS slow)
else()
  message(WARNING "OpenCL was not found, so PoCL is not tested. Install ocl-icd-opencl-dev.")
endif()
