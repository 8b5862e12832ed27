# The adapters in their frameworks, under sanitizers and under gdb. Each test compiles its own
# programs, so a preset that leaves out the slow tests does not pay for them.
if(CMAKE_C_FLAGS MATCHES "sanitize|coverage")
  return()
endif()

foreach(name upstream drop_in names catch2 doctest threads debugger callers)
  add_test(NAME frameworks_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/try ${name}
    ${PROJECT_SOURCE_DIR} $<TARGET_FILE_DIR:crashtest> $<TARGET_FILE:crashtest_cli>)
  set_tests_properties(frameworks_${name} PROPERTIES LABELS slow TIMEOUT 300 SKIP_RETURN_CODE 77
    ENVIRONMENT "CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER}")
endforeach()
