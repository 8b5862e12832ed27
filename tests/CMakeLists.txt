enable_language(CXX)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka>=1.1.5)
# cmocka 1.1 lacks the replacements for the assertions that cmocka 2 deprecates.
add_compile_definitions(CMOCKA_DISABLE_DEPRECATION_WARNINGS)

# Zydis is the tests' own judge of an x86-64 instruction's length.
if(CT_ARCH STREQUAL x86_64)
  find_library(CT_TEST_ZYDIS Zydis REQUIRED)
endif()

# An emulated machine is slow, and has no compiler, debugger or runtime to try.
set(CT_TEST_SECONDS 300)
if(CMAKE_CROSSCOMPILING)
  set(CT_TEST_SECONDS 3000)
endif()

# What scripts/aarch64 builds for a command: the libraries too, for users' programs to link.
add_custom_target(ct_for_emulated_commands)
add_dependencies(ct_for_emulated_commands crashtest_cli crashtest_static crashtest_handlers_static)

# Makes the test one of those that CI runs under emulation. TARGET is what it needs built.
add_custom_target(ct_quick_tests)
function(ct_run_in_emulator_by_ci test target)
  set_property(TEST ${test} APPEND PROPERTY LABELS quick)
  add_dependencies(ct_quick_tests ${target})
endfunction()

# Adds the cmocka program test_NAME, and the ctest test NAME that runs it.
function(ct_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;LIBRARIES")
  add_executable(test_${name} ${ARG_SOURCES})
  target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/include
    ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/harness ${PROJECT_SOURCE_DIR}/harness/arch/${CT_ARCH}
    ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(test_${name} PRIVATE _GNU_SOURCE
    TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data")
  target_link_libraries(test_${name} PRIVATE PkgConfig::CMOCKA ${ARG_LIBRARIES})
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT ${CT_TEST_SECONDS})
endfunction()

add_subdirectory(support)
add_subdirectory(subjects)

add_subdirectory(audits)
add_subdirectory(bench)
add_subdirectory(command)
add_subdirectory(crashers)
add_subdirectory(docs)
add_subdirectory(fuzz)
add_subdirectory(handlers)
add_subdirectory(judge)
add_subdirectory(library)
add_subdirectory(markers)
add_subdirectory(packaging)
add_subdirectory(programs)
add_subdirectory(sanitizers)
add_subdirectory(verdicts)
if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(bench/peers)
  add_subdirectory(coverage)
  add_subdirectory(frameworks)
endif()

# What scripts/soak runs.
find_package(GTest REQUIRED)
add_executable(drop_in EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/gtest/unchanged_test.cpp)
target_link_libraries(drop_in PRIVATE crashtest::gtest_death GTest::gtest_main)
add_custom_target(ct_soak DEPENDS crashtest_cli ct_subjects ct_program_host ct_program_vm
  test_library_interrupts test_library_reexec drop_in)
