# Verdicts that are easy to get wrong, each asked for in every way that a user can ask.

# The same steps make a library for --handler, a program, and a host of death tests.
add_library(ct_steps OBJECT subjects/steps.c subjects/own_faults.c subjects/redirects.c
  subjects/collector.c subjects/jumps.c subjects/bare.c subjects/observed.c
  subjects/${CT_ARCH}/processor.c subjects/${CT_ARCH}/fix_up.S)
ct_subject_settings(ct_steps)
target_compile_options(ct_steps PRIVATE -fno-lto -Wno-unused-parameter)
set_source_files_properties(subjects/bare.c PROPERTIES
  COMPILE_OPTIONS "-g0;-fno-asynchronous-unwind-tables;-fno-unwind-tables")

add_library(ct_steps_library MODULE)
add_executable(ct_steps_program subjects/program.c subjects/vm.cpp)
add_executable(ct_steps_death_test death_test.c)
ct_subject_settings(ct_steps_library)
ct_subject_settings(ct_steps_program)
ct_source_target(ct_steps_death_test)
target_include_directories(ct_steps_death_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(ct_steps_death_test PRIVATE crashtest)
foreach(name library program death_test)
  target_link_libraries(ct_steps_${name} PRIVATE ct_steps ct_subject_parts -pthread)
  set_target_properties(ct_steps_${name} PROPERTIES OUTPUT_NAME ${name} PREFIX "" ENABLE_EXPORTS ON)
endforeach()

add_library(ct_rule_breakers MODULE subjects/rule_breakers.c)
ct_subject_settings(ct_rule_breakers)
target_link_libraries(ct_rule_breakers PRIVATE ct_subject_parts)
set_target_properties(ct_rule_breakers PROPERTIES OUTPUT_NAME rule_breakers PREFIX "")
set(ubsan -fsanitize=signed-integer-overflow -fsanitize-recover=signed-integer-overflow)
target_compile_options(ct_rule_breakers PRIVATE ${ubsan})
target_link_options(ct_rule_breakers PRIVATE ${ubsan} LINKER:-z,nodelete)
# clang leaves a library's runtime to the program, and a plain build of the command has none.
if(CMAKE_C_COMPILER_ID MATCHES Clang AND NOT CMAKE_C_FLAGS MATCHES -fsanitize=)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-runtime-dir
    OUTPUT_VARIABLE runtimes OUTPUT_STRIP_TRAILING_WHITESPACE)
  target_link_options(ct_rule_breakers PRIVATE -shared-libsan LINKER:-rpath,${runtimes})
endif()

add_library(ct_verdict_rows STATIC rows.c)
ct_source_target(ct_verdict_rows)
target_include_directories(ct_verdict_rows PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(ct_verdict_rows PUBLIC BUILT="${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(ct_verdict_rows PUBLIC ct_test_support)
add_dependencies(ct_verdict_rows ct_steps_library ct_steps_program ct_steps_death_test
  ct_rule_breakers)

foreach(name own_faults redirects fatal_fault observer_effects standing_rules)
  ct_add_test(verdicts_${name} SOURCES ${name}.c LIBRARIES ct_verdict_rows)
endforeach()
set_tests_properties(verdicts_fatal_fault verdicts_standing_rules PROPERTIES LABELS slow)

# A runtime that the command links reports through a pipe, and then mere text is no finding.
if(NOT CMAKE_C_FLAGS MATCHES -fsanitize=)
  target_compile_definitions(test_verdicts_standing_rules PRIVATE UBSAN_IS_HEARD_ON_STDERR)
endif()

# Not with all the steps: a program that names the tracer's field in /proc has every call followed.
ct_add_test(verdicts_long_handlers SOURCES long_handlers.c subjects/${CT_ARCH}/fix_up.S
  LIBRARIES crashtest ct_subject_parts ct_test_support)
