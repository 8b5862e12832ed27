# Code that several folders of tests share. A test that links it can run the built command.
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

add_library(ct_test_support STATIC command.c match.c process.c scratch.c)
ct_source_target(ct_test_support)
target_include_directories(ct_test_support PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(ct_test_support PUBLIC
  CRASHTEST="$<TARGET_FILE:crashtest_cli>" SUBJECTS="${PROJECT_BINARY_DIR}/tests/subjects")
target_link_libraries(ct_test_support PUBLIC PkgConfig::CMOCKA PkgConfig::JANSSON util)
add_dependencies(ct_test_support crashtest_cli ct_subjects)
