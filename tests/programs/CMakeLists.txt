# Tests of run, suite and -- COMMAND, and the programs that they run.
add_custom_target(ct_programs)

# A program stands for someone else's, so it has none of this build's sanitizers.
function(ct_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;COMPILE;LINK")
  add_executable(ct_program_${name} ${ARG_SOURCES})
  ct_subject_settings(ct_program_${name})
  target_compile_options(ct_program_${name} PRIVATE ${ARG_COMPILE})
  target_link_options(ct_program_${name} PRIVATE -pthread ${ARG_LINK})
  set_target_properties(ct_program_${name} PROPERTIES OUTPUT_NAME ${name})
  add_dependencies(ct_programs ct_program_${name})
endfunction()

set(actor_sources actor/main.c actor/faults.c actor/${CT_ARCH}/processor.c)
add_library(ct_actor OBJECT ${actor_sources})
ct_subject_settings(ct_actor)
target_compile_options(ct_actor PRIVATE -fno-lto)
ct_add_program(actor SOURCES $<TARGET_OBJECTS:ct_actor>)
ct_add_program(static SOURCES $<TARGET_OBJECTS:ct_actor> LINK -static)
ct_add_program(stripped SOURCES $<TARGET_OBJECTS:ct_actor> LINK -static -s)
ct_add_program(asan SOURCES ${actor_sources} COMPILE -fsanitize=address LINK -fsanitize=address)
if(CT_ARCH STREQUAL aarch64)
  ct_add_program(unsigned SOURCES ${actor_sources} COMPILE -mbranch-protection=none)
endif()
ct_add_program(vm SOURCES vm/main.c vm/reporter.c vm/${CT_ARCH}/processor.c
  COMPILE -O0 -fno-lto -fvisibility=default LINK -rdynamic)
ct_add_program(delegator SOURCES delegator.c COMPILE -O0 -fno-lto)
ct_add_program(host SOURCES host.c)
target_link_libraries(ct_program_host PRIVATE ${CMAKE_DL_LIBS})

add_library(ct_program_runs STATIC runs.c)
ct_source_target(ct_program_runs)
target_include_directories(ct_program_runs PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(ct_program_runs PUBLIC PROGRAMS="${CMAKE_CURRENT_BINARY_DIR}")
target_compile_definitions(ct_program_runs PRIVATE IS_EMULATED=$<BOOL:${CMAKE_CROSSCOMPILING}>)
target_link_libraries(ct_program_runs PUBLIC ct_test_support)
add_dependencies(ct_program_runs ct_programs)

foreach(name injection expectations files patterns replay trees subjects suites suite_errors
             steering harmless sanitized)
  ct_add_test(programs_${name} SOURCES ${name}.c LIBRARIES ct_program_runs)
endforeach()
target_link_libraries(test_programs_injection PRIVATE ct_crashers)
target_compile_definitions(test_programs_suites PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/data")
set_tests_properties(programs_harmless programs_sanitized programs_steering PROPERTIES LABELS slow)

if(NOT CMAKE_CROSSCOMPILING)
  ct_add_test(programs_runtimes SOURCES runtimes.c LIBRARIES ct_program_runs)
  target_compile_definitions(test_programs_runtimes PRIVATE
    RUNTIMES="${PROJECT_SOURCE_DIR}/examples/runtimes")
  set_tests_properties(programs_runtimes PROPERTIES LABELS slow)
endif()
