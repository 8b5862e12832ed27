enable_language(CXX)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka>=1.1.5)
# cmocka 1.1 lacks the replacements for the assertions that cmocka 2 deprecates.
add_compile_definitions(CMOCKA_DISABLE_DEPRECATION_WARNINGS)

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
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()

add_subdirectory(support)
add_subdirectory(subjects)

add_subdirectory(audits)
add_subdirectory(bench)
add_subdirectory(bench/peers)
add_subdirectory(command)
add_subdirectory(coverage)
add_subdirectory(crashers)
add_subdirectory(frameworks)
add_subdirectory(fuzz)
add_subdirectory(handlers)
add_subdirectory(judge)
add_subdirectory(library)
add_subdirectory(markers)
add_subdirectory(packaging)
add_subdirectory(programs)
add_subdirectory(sanitizers)
add_subdirectory(verdicts)
