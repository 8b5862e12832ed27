option(CRASHTEST_FUZZ "Build the libFuzzer targets; needs clang" OFF)
if(CRASHTEST_FUZZ AND NOT CMAKE_C_COMPILER_ID MATCHES Clang)
  message(FATAL_ERROR "CRASHTEST_FUZZ needs clang, but the compiler is ${CMAKE_C_COMPILER_ID}.")
endif()

# For the target in NAME.c, and the files of harness/ that follow: the test fuzz_NAME, which replays
# tests/data/fuzz/NAME/, and with CRASHTEST_FUZZ the libFuzzer program fuzz_NAME.
function(ct_add_fuzzer name)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/harness/ OUTPUT_VARIABLE sources)
  add_executable(test_fuzz_${name} ${name}.c replay.c)
  ct_source_target(test_fuzz_${name})
  target_link_libraries(test_fuzz_${name} PRIVATE
    ct_command ct_bugs ct_pipeline ct_crashers ct_handlers_objects ${CMAKE_DL_LIBS})
  ct_exempt_from_msan(test_fuzz_${name})
  add_test(NAME fuzz_${name} COMMAND test_fuzz_${name} ${PROJECT_SOURCE_DIR}/tests/data/fuzz/${name})
  set_tests_properties(fuzz_${name} PROPERTIES TIMEOUT 300)
  if(CRASHTEST_FUZZ)
    set(flags -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
    add_executable(fuzz_${name} ${name}.c ${sources})
    ct_source_target(fuzz_${name})
    target_compile_options(fuzz_${name} PRIVATE ${flags})
    target_link_options(fuzz_${name} PRIVATE ${flags})
  endif()
endfunction()

ct_add_fuzzer(assembly_markers base/text.c inspect/assembly_lexer.c inspect/assembly_markers.c
  inspect/assembly_regions.c inspect/markers.c inspect/regions.c inspect/${CT_ARCH}/processor.c)
