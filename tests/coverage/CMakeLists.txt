# It compiles programs of its own, which need a library with no sanitizer.
if(CMAKE_C_FLAGS MATCHES "-fsanitize|--coverage|-flto")
  return()
endif()

ct_add_test(coverage SOURCES coverage.c LIBRARIES ct_test_support)
target_compile_definitions(test_coverage PRIVATE ROOT="${PROJECT_SOURCE_DIR}"
  SHARED_LIBRARY="$<TARGET_FILE:crashtest>" STATIC_LIBRARY="$<TARGET_FILE:crashtest_static>"
  LIBRARY_FOLDER="$<TARGET_FILE_DIR:crashtest>")
add_dependencies(test_coverage crashtest crashtest_static)
set_tests_properties(coverage PROPERTIES LABELS slow)
