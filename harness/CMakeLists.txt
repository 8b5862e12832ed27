include(${PROJECT_SOURCE_DIR}/cmake/Dependencies.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/Sanitizers.cmake)
find_package(Threads REQUIRED)

add_subdirectory(handlers)

# The pipeline, from a fork to a verdict.
add_library(ct_pipeline OBJECT
  base/lazy.c
  base/lock.c
  base/text.c
  inspect/address_map.c
  inspect/backtrace.c
  inspect/callers.c
  inspect/findings.c
  inspect/kinds.c
  inspect/lineage.c
  inspect/markers.c
  inspect/marking.c
  inspect/memory.c
  inspect/pattern.c
  inspect/runtimes.c
  inspect/signals.c
  inspect/symbols.c
  inspect/${CT_ARCH}/instruction.c
  inspect/${CT_ARCH}/processor.c
  inspect/${CT_ARCH}/registers.c
  judge/clause_table.c
  judge/clauses.c
  judge/describe.c
  judge/explain.c
  judge/judgement.c
  judge/rules.c
  judge/validate.c
  library/claims.c
  observation/annotate.c
  observation/observation.c
  observation/output.c
  observation/queries.c
  observe/capture.c
  observe/child/child.c
  observe/child/counters.c
  observe/child/isolate.c
  observe/child/recorder.c
  observe/child/sanitizers.c
  observe/child/${CT_ARCH}/processor.S
  observe/child/${CT_ARCH}/restorer.S
  observe/collect.c
  observe/coverage.c
  observe/detach.c
  observe/dispatch.c
  observe/handling.c
  observe/inject.c
  observe/keeper.c
  observe/lent_stack.c
  observe/listener.c
  observe/obstacle.c
  observe/lockstep.c
  observe/program.c
  observe/readiness.c
  observe/released.c
  observe/remote.c
  observe/report_hooks.c
  observe/session.c
  observe/spawn.c
  observe/stall.c
  observe/speaker.c
  observe/step.c
  observe/stop.c
  observe/task.c
  observe/threads.c
  observe/tracee.c
  observe/tracer.c
  observe/waiter.c
  observe/warm_up.c
  observe/watch.c
  observe/${CT_ARCH}/breakpoint.c
  observe/${CT_ARCH}/planted.S
  observe/${CT_ARCH}/transparent.c)
ct_source_target(ct_pipeline)
ct_exempt_from_msan(ct_pipeline)
ct_use_lazily(ct_pipeline ZYDIS Zydis/Zydis.h Zydis libzydis-dev)
ct_use_lazily(ct_pipeline DW elfutils/libdwfl.h dw libdw-dev)
ct_use_lazily(ct_pipeline UNWIND_GENERIC libunwind.h unwind-generic libunwind-dev)
ct_use_lazily(ct_pipeline UNWIND_PTRACE libunwind-ptrace.h unwind-ptrace libunwind-dev)

add_library(ct_library OBJECT
  library/body.c
  library/cmocka_jump.c
  library/host.c
  library/result.c
  library/run.c
  library/${CT_ARCH}/barrier.S)
ct_source_target(ct_library)
ct_exempt_from_msan(ct_library)

foreach(kind SHARED STATIC)
  set(target crashtest)
  if(kind STREQUAL STATIC)
    set(target crashtest_static)
  endif()
  add_library(${target} ${kind}
    $<TARGET_OBJECTS:ct_library> $<TARGET_OBJECTS:ct_pipeline> $<TARGET_OBJECTS:ct_crashers>)
  ct_source_target(${target})
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME crashtest)
endforeach()
set_target_properties(crashtest PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
# Every child would otherwise repeat the lazy binding of the calls that its parent never makes.
target_link_options(crashtest PRIVATE LINKER:-z,now)

add_library(ct_bugs OBJECT checks/bugs.c)
ct_source_target(ct_bugs)

# What only the command needs.
add_library(ct_command OBJECT
  checks/attempts.c
  checks/canary.c
  checks/chain.c
  checks/command.c
  checks/contention.c
  checks/copy/large.c
  checks/copy/mode.c
  checks/copy/sweeps.c
  checks/copy/truncated.c
  checks/copy/verdict.c
  checks/copy/verifier.c
  checks/counters.c
  checks/counters_child.c
  checks/crasher.c
  checks/folders.c
  checks/probe.c
  checks/processor.c
  checks/recovery.c
  checks/reinstall.c
  checks/safe_calls.c
  checks/scenario.c
  checks/stacks.c
  checks/subject.c
  checks/survey.c
  checks/table.c
  checks/thread_locals.c
  checks/trial.c
  checks/unsafe.c
  checks/written.c
  checks/${CT_ARCH}/advance.c
  checks/${CT_ARCH}/arena.c
  checks/${CT_ARCH}/causes.c
  checks/${CT_ARCH}/encodings.c
  checks/${CT_ARCH}/registers.c
  checks/${CT_ARCH}/sweep.c
  checks/${CT_ARCH}/wide_state.c
  cli/baseline.c
  cli/commands.c
  cli/complain.c
  cli/display.c
  cli/execute.c
  cli/keys.c
  cli/markers.c
  cli/options.c
  cli/output.c
  cli/reader.c
  cli/schema.c
  cli/select.c
  cli/shard.c
  cli/suite.c
  cli/yaml.c
  inspect/assembly_lexer.c
  inspect/assembly_markers.c
  inspect/assembly_regions.c
  inspect/elf_regions.c
  inspect/free_memory.c
  inspect/gpus.c
  inspect/marked_file.c
  inspect/regions.c
  judge/chaining.c
  judge/outcome.c
  judge/promise.c
  observe/pool.c
  report/baseline.c
  report/baseline_json.c
  report/console.c
  report/json.c
  report/junit.c
  report/machine.c
  report/regions.c
  report/report.c
  report/tap.c)
ct_source_target(ct_command)
ct_exempt_from_msan(ct_command)
ct_define_if_ubsan_reports(ct_command CT_UBSAN_REPORTS_OVERFLOW "a + b" __ubsan_handle_add_overflow)
ct_define_if_ubsan_reports(ct_command CT_UBSAN_REPORTS_DIVISION "(int)((unsigned)a / (unsigned)b)"
  __ubsan_handle_divrem_overflow)
ct_use_lazily(ct_command ELF gelf.h elf libelf-dev)
ct_use_lazily(ct_command MXML mxml.h mxml libmxml-dev)
ct_use_lazily(ct_command YAML yaml.h yaml libyaml-dev)
ct_use_lazily(ct_command JANSSON jansson.h jansson libjansson-dev)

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

set(manual ${PROJECT_BINARY_DIR}/manual/crashtest.1 ${PROJECT_BINARY_DIR}/manual/crashtest.bash)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/manual)
add_custom_command(OUTPUT ${manual} COMMAND ct_manual_writer ${manual} DEPENDS ct_manual_writer VERBATIM)
add_custom_target(ct_manual ALL DEPENDS ${manual})
