# Built on request, and never run as a test: docs/copies.md has the command.
add_executable(bench_copy EXCLUDE_FROM_ALL copy.c)
ct_source_target(bench_copy)
target_link_libraries(bench_copy PRIVATE crashtest::handlers)
