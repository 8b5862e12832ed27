include(${PROJECT_SOURCE_DIR}/cmake/Dependencies.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/Sanitizers.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/StaticLibrary.cmake)
find_package(Threads REQUIRED)

add_subdirectory(handlers)

# Sets VARIABLE to the sources in the given folders, and in their subfolders for this processor.
function(ct_sources_in variable)
  set(patterns)
  foreach(folder IN LISTS ARGN)
    list(APPEND patterns ${folder}/*.[cS] ${folder}/${CT_ARCH}/*.[cS])
  endforeach()
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${patterns})
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

set(only_for_the_command
  inspect/free_memory.c inspect/gpus.c observe/launch/pool.c
  judge/async.c judge/lifecycle.c
  judge/chaining.c judge/copies.c judge/handling.c judge/outcome.c judge/safe_calls.c judge/sweep.c judge/sigusr2.c
  observe/subscribers/lockstep.c observe/subscribers/planted_handler.c)
set(also_for_the_library markers/markers.c markers/marking.c run/clause_watch.c run/forked_body.c
  run/interrupt.c run/trial.c observe/program/marker_writer.c observe/program/readiness.c observe/program/stubs.c)

# The engine, from a fork to a verdict.
ct_sources_in(sources arch base inspect inspect/sanitizers inspect/symbols judge observation observe
  observe/child observe/faults observe/interrupt observe/launch observe/recorder observe/sanitizers
  observe/steering observe/subscribers observe/tracer)
list(REMOVE_ITEM sources ${only_for_the_command})
add_library(ct_pipeline OBJECT ${sources} ${also_for_the_library})
ct_source_target(ct_pipeline)
ct_exempt_from_msan(ct_pipeline)
include(${PROJECT_SOURCE_DIR}/cmake/SyscallNames.cmake)
ct_list_syscalls(ct_pipeline)
if(CT_ARCH STREQUAL x86_64)
  ct_use_lazily(ct_pipeline ZYDIS Zydis/Zydis.h Zydis libzydis-dev
    "Zydis 4.0" "defined ZYDIS_MAX_OPERAND_COUNT_VISIBLE")
else()
  ct_use_lazily(ct_pipeline CAPSTONE capstone/capstone.h capstone libcapstone-dev
    "Capstone 4.0" "CS_API_MAJOR >= 4")
  ct_require(elfutils/version.h "_ELFUTILS_VERSION >= 188" "elfutils 0.188")
endif()
ct_use_lazily(ct_pipeline DW elfutils/libdwfl.h dw libdw-dev)
ct_use_lazily(ct_pipeline TRE tre/tre.h tre libtre-dev)
# LLVM's libunwind has a <libunwind.h> too, and its package rules out this one's .so links.
ct_use_lazily(ct_pipeline UNWIND_GENERIC libunwind-ptrace.h libunwind-${CT_ARCH}.so.8 libunwind-dev
  "libunwind 1.3" "UNW_VERSION_MAJOR * 100 + UNW_VERSION_MINOR >= 103")
ct_use_lazily(ct_pipeline UNWIND_PTRACE libunwind-ptrace.h libunwind-ptrace.so.0 libunwind-dev)

ct_sources_in(sources library)

add_library(ct_library OBJECT ${sources})
ct_source_target(ct_library)
ct_exempt_from_msan(ct_library)

add_library(crashtest SHARED
  $<TARGET_OBJECTS:ct_library> $<TARGET_OBJECTS:ct_pipeline> $<TARGET_OBJECTS:ct_crashers>)
ct_add_static_library(crashtest_static ct_library ct_pipeline ct_crashers)
foreach(target crashtest crashtest_static)
  ct_source_target(${target})
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME crashtest)
endforeach()
set_target_properties(crashtest PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
# Every child would otherwise repeat the lazy binding of the calls that its parent never makes. The
# static library has no say in how it is linked.
target_link_options(crashtest PRIVATE LINKER:-z,now)
set_source_files_properties(library/body.c observe/child/child.c observe/child/isolate.c
  PROPERTIES COMPILE_OPTIONS -fno-plt)

add_library(ct_bugs OBJECT checks/sanitizer/canary_bugs.c)
ct_source_target(ct_bugs)

# What only the command needs.
ct_sources_in(sources checks checks/async checks/copy checks/sanitizer checks/signals checks/sigusr2 cli
  cli/execute cli/io cli/options cli/suite markers observe/program probe report run scenario)
list(REMOVE_ITEM sources checks/sanitizer/canary_bugs.c cli/main.c cli/manual.c
  ${also_for_the_library})
add_library(ct_command OBJECT ${sources} ${only_for_the_command})
ct_source_target(ct_command)
ct_exempt_from_msan(ct_command)
ct_define_if_ubsan_reports(ct_command CT_UBSAN_REPORTS_OVERFLOW "a + b" __ubsan_handle_add_overflow)
ct_define_if_ubsan_reports(ct_command CT_UBSAN_REPORTS_DIVISION "(int)((unsigned)a / (unsigned)b)"
  __ubsan_handle_divrem_overflow)
ct_use_lazily(ct_command ELF elfutils/version.h elf libelf-dev
  "elfutils 0.186" "_ELFUTILS_VERSION >= 186")
ct_use_lazily(ct_command XML libxml/xmlwriter.h xml2 libxml2-dev
  "libxml2 2.9" "LIBXML_VERSION >= 20900")
ct_use_lazily(ct_command YAML yaml.h yaml libyaml-dev)
ct_use_lazily(ct_command JANSSON jansson.h jansson libjansson-dev
  "jansson 2.13" "JANSSON_VERSION_HEX >= 0x020d00")

add_executable(crashtest_cli cli/main.c)
add_executable(ct_manual_writer cli/manual.c)
foreach(program crashtest_cli ct_manual_writer)
  ct_source_target(${program})
  ct_exempt_from_msan(${program})
  target_link_libraries(${program} PRIVATE
    ct_command ct_bugs ct_pipeline ct_crashers ct_handlers_objects ${CMAKE_DL_LIBS})
endforeach()
target_link_options(crashtest_cli PRIVATE LINKER:-z,now)
set_target_properties(crashtest_cli PROPERTIES
  OUTPUT_NAME crashtest RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The manual's writer has to run.
if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  return()
endif()
set(manual ${PROJECT_BINARY_DIR}/manual/crashtest.1 ${PROJECT_BINARY_DIR}/manual/crashtest.bash)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/manual)
add_custom_command(OUTPUT ${manual} COMMAND ct_manual_writer ${manual} DEPENDS ct_manual_writer
  WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/manual VERBATIM)
add_custom_target(ct_manual ALL DEPENDS ${manual})
