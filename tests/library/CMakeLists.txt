# Tests of the death-test library, through its public headers.
find_package(Threads REQUIRED)
find_package(GTest REQUIRED)

# The tests read their own file names and lines.
add_compile_options(-g -Wall -Wextra -Wno-unused-parameter $<$<BOOL:${CRASHTEST_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE)
include_directories(${PROJECT_SOURCE_DIR}/tests)

add_library(ct_library_test_parts OBJECT bodies.c expect.c ${CT_ARCH}/divide.c
  ${CT_ARCH}/bare_code.S)
target_link_libraries(ct_library_test_parts PUBLIC crashtest ct_test_support Threads::Threads)

# Adds the test library_NAME. Its command goes after COMMAND.
function(ct_add_library_test name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "LABEL" "COMMAND;ENVIRONMENT")
  add_test(NAME library_${name} COMMAND ${ARG_COMMAND})
  set_tests_properties(library_${name} PROPERTIES
    TIMEOUT ${CT_TEST_SECONDS} SKIP_RETURN_CODE 77 LABELS "${ARG_LABEL}" ENVIRONMENT "${ARG_ENVIRONMENT}")
endfunction()

# The first has no setting: that the tracer is the default is under test too.
function(ct_add_test_per_observer name)
  ct_add_library_test(${name}_tracer ${ARGN} ENVIRONMENT CRASHTEST_OBSERVER=)
  ct_add_library_test(${name}_recorder ${ARGN} ENVIRONMENT CRASHTEST_OBSERVER=recorder)
endfunction()

add_executable(test_library main.c accessors.c adapter.c clauses.c escapes.c explanation.c
  handlers.c heavy.c host.c jumps.c misuse.c output.c processes.c rival.c steering.c)
target_link_libraries(test_library PRIVATE ct_library_test_parts)
ct_add_test_per_observer(cmocka COMMAND test_library)
ct_run_in_emulator_by_ci(library_cmocka_tracer test_library)
ct_add_test_per_observer(rival COMMAND test_library rival)
ct_add_test_per_observer(heavy LABEL slow COMMAND test_library heavy)
ct_add_library_test(default_timeout LABEL slow COMMAND test_library patience)
ct_add_test_per_observer(as_user LABEL slow COMMAND test_library --as-user)

add_executable(test_library_reexec reexec.c)
target_link_libraries(test_library_reexec PRIVATE ct_library_test_parts)
ct_add_test_per_observer(reexec COMMAND test_library_reexec "an argument")

add_executable(test_library_interrupts interrupts.c)
target_link_libraries(test_library_interrupts PRIVATE ct_library_test_parts)
# Binding a function at its first call would add hundreds of points to each body.
target_link_options(test_library_interrupts PRIVATE LINKER:-z,now)
ct_add_test_per_observer(interrupts COMMAND test_library_interrupts)
ct_add_library_test(interrupts_long LABEL slow COMMAND test_library_interrupts long)

# The recorder has to take over by itself. LeakSanitizer needs ptrace too.
function(ct_add_takeover_test name)
  ct_add_library_test(${name} LABEL slow COMMAND ${ARGN}
    ENVIRONMENT CRASHTEST_OBSERVER= LSAN_OPTIONS=detect_leaks=0)
endfunction()

ct_add_takeover_test(seccomp_refuses test_library --refuse-ptrace)
ct_add_takeover_test(seccomp_kills test_library --kill-on-ptrace)

# A missing tool shows as a skipped test.
function(ct_add_tool_test tool)
  if(CMAKE_CROSSCOMPILING)
    return()
  endif()
  ct_add_takeover_test(under_${tool}
    sh -c "command -v ${tool} || exit 77 && exec ${tool} \"$@\"" sh ${ARGN})
endfunction()

set(under_a_tool $<TARGET_FILE:test_library> --under-a-tool clauses accessors escapes processes)
ct_add_tool_test(strace -f -o /dev/null ${under_a_tool})

if(NOT CMAKE_C_FLAGS MATCHES "-fsanitize=[^ ]*(address|thread|memory|leak)")
  # valgrind 3.19 gives up on clang's DWARF 5.
  if(CMAKE_C_COMPILER_ID STREQUAL GNU)
    ct_add_tool_test(valgrind -q --tool=none --px-default=allregs-at-each-insn ${under_a_tool})
  endif()

  add_executable(test_library_affinity affinity.c)
  target_link_libraries(test_library_affinity PRIVATE ct_library_test_parts)
  target_link_options(test_library_affinity PRIVATE LINKER:-z,now)
  ct_add_library_test(affinity COMMAND test_library_affinity ENVIRONMENT CRASHTEST_OBSERVER=)

  if(CT_ARCH STREQUAL aarch64)
    add_executable(test_library_features aarch64/features.c)
    target_link_libraries(test_library_features PRIVATE ct_library_test_parts)
    target_link_options(test_library_features PRIVATE LINKER:-z,now)
    ct_add_library_test(features COMMAND test_library_features ENVIRONMENT CRASHTEST_OBSERVER=)
    ct_run_in_emulator_by_ci(library_features test_library_features)
  endif()

  add_executable(test_library_resources resources.c)
  target_link_libraries(test_library_resources PRIVATE ct_library_test_parts)
  ct_add_test_per_observer(resources COMMAND test_library_resources)
  ct_add_library_test(resources_heavy LABEL slow COMMAND test_library_resources heavy)
endif()

# MemorySanitizer would need an instrumented gtest and C++ library.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=[^ ]*memory")
  foreach(name gtest_adapter gtest_without_adapter)
    add_executable(test_library_${name} ${name}.cpp)
    target_link_libraries(test_library_${name} PRIVATE crashtest GTest::gtest_main)
    target_compile_options(test_library_${name} PRIVATE -O0) # compiles in half the time
    ct_add_test_per_observer(${name} COMMAND test_library_${name})
  endforeach()
endif()

set(strict -Wall -Wextra -Wpedantic -Wshadow -Werror -I${PROJECT_SOURCE_DIR}/include
  ${CMOCKA_CFLAGS} -O2 -S -o /dev/null)
set(here ${CMAKE_CURRENT_SOURCE_DIR})
ct_add_library_test(headers_c COMMAND ${CMAKE_C_COMPILER} -std=c11 ${strict} ${here}/headers.c)
ct_add_library_test(headers_cmocka_cxx
  COMMAND ${CMAKE_CXX_COMPILER} -std=c++14 ${strict} -x c++ ${here}/headers.c)
set(oldest_for_gtest 17)
if(GTest_VERSION VERSION_LESS 1.17)
  set(oldest_for_gtest 14)
endif()
ct_add_library_test(headers_gtest
  COMMAND ${CMAKE_CXX_COMPILER} -std=c++${oldest_for_gtest} ${strict} -fsyntax-only
  ${here}/headers.cpp)
