find_package(Threads REQUIRED)

ct_add_test(markers_clause SOURCES clause.c LIBRARIES ct_library_test_parts crashtest)
add_test(NAME markers_clause_recorder COMMAND test_markers_clause)
set_tests_properties(markers_clause PROPERTIES ENVIRONMENT CRASHTEST_OBSERVER=)
set_tests_properties(markers_clause_recorder PROPERTIES
  TIMEOUT ${CT_TEST_SECONDS} LABELS slow ENVIRONMENT CRASHTEST_OBSERVER=recorder)

add_library(ct_marker_test_parts STATIC parts.c)
ct_source_target(ct_marker_test_parts)
target_include_directories(ct_marker_test_parts PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(ct_marker_test_parts PUBLIC ct_test_support)

# The reader of files is the same everywhere. Its tests take x86-64's assembler for their oracle.
if(NOT CT_ARCH STREQUAL x86_64)
  ct_add_test(markers_listing SOURCES ${CT_ARCH}/listing.c LIBRARIES ct_marker_test_parts)
  return()
endif()
foreach(name text elf compilers)
  ct_add_test(markers_${name} SOURCES ${name}.c LIBRARIES ct_marker_test_parts)
endforeach()
target_compile_definitions(test_markers_elf PRIVATE LIBRARY="$<TARGET_FILE:crashtest>")
add_dependencies(test_markers_elf crashtest)
target_compile_definitions(test_markers_compilers PRIVATE INCLUDE="${PROJECT_SOURCE_DIR}/include")
set_tests_properties(markers_compilers PROPERTIES LABELS slow)
