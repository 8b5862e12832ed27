add_library(ct_subject_copies MODULE ${PROJECT_SOURCE_DIR}/tests/subjects/copies.c)
ct_subject_settings(ct_subject_copies)
set_target_properties(ct_subject_copies PROPERTIES
  OUTPUT_NAME copies LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/subjects)

# The command again, with wrong safe copies in place of the handlers library's.
add_executable(ct_wrong_safe_copies ${PROJECT_SOURCE_DIR}/harness/cli/main.c wrong_safe_copies.c)
ct_source_target(ct_wrong_safe_copies)
get_target_property(libraries crashtest_cli LINK_LIBRARIES)
target_link_libraries(ct_wrong_safe_copies PRIVATE ${libraries})
target_link_options(ct_wrong_safe_copies PRIVATE
  LINKER:--wrap=ct_safe_install,--wrap=ct_safe_fetch,--wrap=ct_safe_copy,--wrap=ct_free_memory)
ct_exempt_from_msan(ct_wrong_safe_copies)

foreach(name copy copy_large)
  ct_add_test(command_${name} SOURCES ${name}.c routines.c LIBRARIES ct_test_support)
  add_dependencies(test_command_${name} ct_subject_copies)
endforeach()
set_tests_properties(command_copy_large PROPERTIES LABELS slow)
target_compile_definitions(test_command_copy PRIVATE
  WRONG_SAFE_COPIES="$<TARGET_FILE:ct_wrong_safe_copies>")
add_dependencies(test_command_copy ct_wrong_safe_copies)

ct_add_test(free_memory SOURCES free_memory.c ${PROJECT_SOURCE_DIR}/harness/inspect/free_memory.c
  ${PROJECT_SOURCE_DIR}/harness/base/text.c LIBRARIES ct_test_support)
