# The command again, with wrong counters in place of the handlers library's.
add_executable(ct_wrong_counters ${PROJECT_SOURCE_DIR}/harness/cli/main.c wrong_counters.c)
ct_source_target(ct_wrong_counters)
get_target_property(libraries crashtest_cli LINK_LIBRARIES)
target_link_libraries(ct_wrong_counters PRIVATE ${libraries})
target_link_options(ct_wrong_counters PRIVATE
  LINKER:--wrap=ct_counters_install,--wrap=ct_counter_set)
ct_exempt_from_msan(ct_wrong_counters)

add_library(ct_subject_usr2 MODULE subjects.c)
ct_subject_settings(ct_subject_usr2)
set_target_properties(ct_subject_usr2 PROPERTIES
  OUTPUT_NAME usr2 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/subjects)

ct_add_command_test(sigusr2.c)
target_compile_definitions(test_command_sigusr2 PRIVATE
  WRONG_COUNTERS="$<TARGET_FILE:ct_wrong_counters>")
add_dependencies(test_command_sigusr2 ct_wrong_counters ct_subject_usr2)
