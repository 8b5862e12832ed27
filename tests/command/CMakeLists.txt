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
               ${CT_ARCH}/divides.c)
  ct_add_command_test(${source})
endforeach()
target_link_libraries(test_command_audit PRIVATE ${CMAKE_DL_LIBS})
ct_run_in_emulator_by_ci(command_divides test_command_divides)
if(CT_ARCH STREQUAL x86_64)
  ct_add_command_test(x86_64/sweeps.c)
  set_tests_properties(command_sweeps PROPERTIES LABELS slow)
endif()

foreach(source exhaustion.c findings.c probe.c release.c shards.c)
  ct_add_command_test(${source})
endforeach()
foreach(test exhaustion probe)
  target_compile_definitions(test_command_${test} PRIVATE "BUILD_FLAGS=\"${CMAKE_C_FLAGS}\"")
endforeach()

add_subdirectory(copies)
add_subdirectory(counters)

if(CMAKE_CROSSCOMPILING)
  return()
endif()

ct_add_command_test(formats.c)
ct_add_command_test(manual.c)
target_compile_definitions(test_command_manual PRIVATE MANUAL="${PROJECT_BINARY_DIR}/manual")
add_dependencies(test_command_manual ct_manual)

# The examples are built by this test's set-up, so that a run without slow tests does not pay.
ct_add_command_test(libraries.c)
target_compile_definitions(test_command_libraries PRIVATE EXAMPLES="${PROJECT_BINARY_DIR}/examples")
add_custom_target(ct_libraries)
add_test(NAME command_libraries_build
  COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target ct_libraries)
set_tests_properties(command_libraries_build PROPERTIES LABELS slow FIXTURES_SETUP libraries
  RUN_SERIAL ON)
set_tests_properties(command_libraries PROPERTIES LABELS slow FIXTURES_REQUIRED libraries)

function(ct_add_example name header)
  find_path(CT_HEADER_OF_${name} ${header})
  if(CT_HEADER_OF_${name})
    add_subdirectory(${PROJECT_SOURCE_DIR}/examples/${name} ${PROJECT_BINARY_DIR}/examples/${name}
      EXCLUDE_FROM_ALL)
    target_compile_options(${name}_subject PRIVATE -fno-sanitize=all)
    add_dependencies(ct_libraries ${name}_subject)
  endif()
endfunction()
ct_add_example(abseil absl/debugging/failure_signal_handler.h)
ct_add_example(glog glog/logging.h)
ct_add_example(backward-cpp backward.hpp)
ct_add_example(libsigsegv sigsegv.h)

# PoCL handles SIGFPE only on x86-64.
if(NOT CT_ARCH STREQUAL x86_64)
  return()
endif()
find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  add_subdirectory(${PROJECT_SOURCE_DIR}/examples/pocl ${PROJECT_BINARY_DIR}/examples/pocl)
  ct_add_command_test(${CT_ARCH}/pocl.c)
  target_compile_definitions(test_command_pocl PRIVATE POCL_SUBJECT="$<TARGET_FILE:pocl_subject>")
  add_dependencies(test_command_pocl pocl_subject)
  # Without /sys, as in a chroot, PoCL would find no memory and abort.
  set_tests_properties(command_pocl PROPERTIES LABELS slow
    ENVIRONMENT "HWLOC_SYNTHETIC=numa:1(memory=4GB) core:2 pu:1")
else()
  message(WARNING "OpenCL was not found, so PoCL is not tested. Install ocl-icd-opencl-dev.")
endif()
