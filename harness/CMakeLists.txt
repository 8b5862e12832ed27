include(${PROJECT_SOURCE_DIR}/cmake/Dependencies.cmake)

add_subdirectory(handlers)

# The pipeline, from a fork to a verdict.
add_library(ct_pipeline OBJECT
  base/lazy.c
  base/text.c
  inspect/address_map.c
  inspect/backtrace.c
  inspect/memory.c
  inspect/signals.c
  inspect/symbols.c
  inspect/${CT_ARCH}/instruction.c
  inspect/${CT_ARCH}/registers.c
  judge/describe.c
  judge/explain.c
  judge/judgement.c
  judge/rules.c
  observation/annotate.c
  observation/observation.c
  observation/output.c
  observe/capture.c
  observe/child/child.c
  observe/child/isolate.c
  observe/handling.c
  observe/session.c
  observe/spawn.c
  observe/stop.c
  observe/threads.c
  observe/tracee.c
  observe/tracer.c
  observe/waiter.c
  observe/watch.c
  observe/${CT_ARCH}/breakpoint.c
  observe/${CT_ARCH}/planted.S)
ct_source_target(ct_pipeline)
ct_use_lazily(ct_pipeline ZYDIS Zydis/Zydis.h Zydis libzydis-dev)
ct_use_lazily(ct_pipeline DW elfutils/libdwfl.h dw libdw-dev)
ct_use_lazily(ct_pipeline UNWIND_GENERIC libunwind.h unwind-generic libunwind-dev)
ct_use_lazily(ct_pipeline UNWIND_PTRACE libunwind-ptrace.h unwind-ptrace libunwind-dev)

# What only the command needs.
add_library(ct_command OBJECT
  checks/chain.c
  checks/crasher.c
  checks/subject.c
  checks/table.c
  checks/trial.c
  checks/unclaimed.c
  checks/${CT_ARCH}/advance.c
  checks/${CT_ARCH}/arena.c
  checks/${CT_ARCH}/causes.c
  checks/${CT_ARCH}/encodings.c
  checks/${CT_ARCH}/registers.c
  checks/${CT_ARCH}/sweep.c
  cli/complain.c
  cli/display.c
  cli/execute.c
  cli/options.c
  cli/output.c
  cli/select.c
  judge/chaining.c
  judge/outcome.c
  judge/promise.c
  observe/pool.c
  report/console.c
  report/json.c
  report/report.c)
ct_source_target(ct_command)
ct_use_lazily(ct_command JANSSON jansson.h jansson libjansson-dev)

add_executable(crashtest_cli cli/main.c)
ct_source_target(crashtest_cli)
target_link_libraries(crashtest_cli PRIVATE
  ct_command ct_pipeline ct_crashers ct_handlers_objects ${CMAKE_DL_LIBS})
set_target_properties(crashtest_cli PROPERTIES
  OUTPUT_NAME crashtest RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
