# The examples link an installed copy of the libraries, with no flags of this build's. An absolute
# folder would escape the temporary prefix.
if(CMAKE_CROSSCOMPILING OR NOT CRASHTEST_INSTALL OR CMAKE_C_FLAGS MATCHES "-fsanitize|--coverage|-flto"
   OR IS_ABSOLUTE "${CMAKE_INSTALL_LIBDIR}" OR IS_ABSOLUTE "${CMAKE_INSTALL_INCLUDEDIR}")
  return()
endif()

set(check ${CMAKE_CURRENT_SOURCE_DIR}/check.py ${PROJECT_BINARY_DIR})
add_test(NAME docs COMMAND ${check})

# Each way in which a page can go stale is reported, and nothing else is.
add_test(NAME docs_stale COMMAND ${check} ${CMAKE_CURRENT_SOURCE_DIR}/stale.md)
string(JOIN ".*" reports
  "does not open with an example that runs"
  "the status is 2, not 0"
  "the status is 0, not 1"
  "differs at \"FAIL sigsegv/null-write\""
  "differs at \"address 0x8\""
  "differs at \"TAP version 13\""
  "ct_no_such_clause"
  "there is no file gone.md"
  "stale.md has no heading #gone"
  "problems: 9\n")
set_tests_properties(docs_stale PROPERTIES PASS_REGULAR_EXPRESSION "${reports}")

set_tests_properties(docs docs_stale PROPERTIES
  LABELS slow TIMEOUT 300 ENVIRONMENT CMAKE_COMMAND=${CMAKE_COMMAND})
