option(CRASHTEST_FUZZ "Build the libFuzzer targets; needs clang" OFF)
if(CRASHTEST_FUZZ AND NOT CMAKE_C_COMPILER_ID MATCHES Clang)
  message(FATAL_ERROR "CRASHTEST_FUZZ needs clang, but the compiler is ${CMAKE_C_COMPILER_ID}.")
endif()

# As an archive, it gives a fuzzer only what that does not compile for itself, with coverage.
add_library(ct_fuzz_rest STATIC EXCLUDE_FROM_ALL)
target_link_libraries(ct_fuzz_rest PRIVATE
  ct_command ct_bugs ct_pipeline ct_crashers ct_handlers_objects ${CMAKE_DL_LIBS})

# For the target in NAME.c, and the files of harness/ that follow: the test fuzz_NAME, which replays
# tests/data/fuzz/NAME/, and with CRASHTEST_FUZZ the libFuzzer program fuzz_NAME. Both get what
# follows LINK.
function(ct_add_fuzzer stem)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" LINK)
  get_filename_component(name ${stem} NAME)
  list(TRANSFORM ARG_UNPARSED_ARGUMENTS PREPEND ${PROJECT_SOURCE_DIR}/harness/ OUTPUT_VARIABLE sources)
  add_executable(test_fuzz_${name} ${stem}.c replay.c)
  ct_source_target(test_fuzz_${name})
  target_link_libraries(test_fuzz_${name} PRIVATE ct_fuzz_rest ${ARG_LINK})
  ct_exempt_from_msan(test_fuzz_${name})
  add_test(NAME fuzz_${name} COMMAND test_fuzz_${name} ${PROJECT_SOURCE_DIR}/tests/data/fuzz/${name})
  set_tests_properties(fuzz_${name} PROPERTIES TIMEOUT 300)
  if(CRASHTEST_FUZZ)
    set(flags -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
    add_executable(fuzz_${name} ${stem}.c ${sources})
    ct_source_target(fuzz_${name})
    target_compile_options(fuzz_${name} PRIVATE ${flags})
    target_compile_definitions(fuzz_${name} PRIVATE $<TARGET_PROPERTY:ct_command,COMPILE_DEFINITIONS>)
    target_include_directories(fuzz_${name} PRIVATE $<TARGET_PROPERTY:ct_pipeline,INCLUDE_DIRECTORIES>)
    target_link_libraries(fuzz_${name} PRIVATE ct_fuzz_rest ${ARG_LINK})
    target_link_options(fuzz_${name} PRIVATE ${flags})
  endif()
endfunction()

ct_add_fuzzer(assembly_markers base/text.c markers/assembly_lexer.c markers/assembly_markers.c
  markers/assembly_regions.c markers/markers.c markers/regions.c)
ct_add_fuzzer(findings inspect/sanitizers/findings.c inspect/sanitizers/kinds.c)
ct_add_fuzzer(suite base/text.c run/command.c probe/probe.c scenario/scenario.c cli/options/keys.c
  cli/suite/reader.c cli/suite/schema.c cli/suite/suite.c cli/suite/yaml.c inspect/pattern.c inspect/pattern_syntax.c inspect/signals.c
  inspect/syscalls.c judge/validate.c
  LINK -Wl,--wrap=ct_observe_fork)
if(CT_ARCH STREQUAL x86_64)
  ct_add_fuzzer(x86_64/div_length handlers/div_length.c LINK ${CT_TEST_ZYDIS})
endif()
