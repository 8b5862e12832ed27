ct_add_test(sanitizers_reader SOURCES reader.c
  LIBRARIES ct_pipeline ct_crashers ct_test_support ${CMAKE_DL_LIBS})
target_compile_definitions(test_sanitizers_reader PRIVATE
  REPORTS="${CMAKE_CURRENT_SOURCE_DIR}/reports/")
ct_exempt_from_msan(test_sanitizers_reader)

add_library(ct_sanitizer_trials STATIC trials.c)
ct_source_target(ct_sanitizer_trials)
target_include_directories(ct_sanitizer_trials PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(ct_sanitizer_trials PUBLIC ct_test_support)

add_executable(sanitizers_host
  host/bugs.c host/clean.c host/findings.c host/leaks.c host/main.c ../support/match.c)
ct_source_target(sanitizers_host)
target_include_directories(sanitizers_host PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(sanitizers_host PRIVATE crashtest PkgConfig::CMOCKA pthread)
target_compile_options(sanitizers_host PRIVATE -g)

string(REGEX MATCHALL "-f[a-z-]*sanitize[^ ]*" sanitizer_flags "${CMAKE_C_FLAGS}")
list(JOIN sanitizer_flags " " sanitizer_flags)
ct_add_test(sanitizers_this_build SOURCES this_build.c LIBRARIES ct_sanitizer_trials)
target_compile_definitions(test_sanitizers_this_build PRIVATE
  COMMAND=CRASHTEST HOST="$<TARGET_FILE:sanitizers_host>" FLAGS="${sanitizer_flags}")
add_dependencies(test_sanitizers_this_build sanitizers_host)

# The rest instruments only the user's code, so it needs a library that is not.
if(CMAKE_C_FLAGS MATCHES "-fsanitize|--coverage|-flto")
  return()
endif()

# The command but for its bugs, with both of UBSan's canaries turned on.
add_library(ct_command_without_bugs STATIC
  ${PROJECT_SOURCE_DIR}/harness/checks/sanitizer/canary.c
  "$<FILTER:$<TARGET_OBJECTS:ct_command>,EXCLUDE,canary>"
  ${PROJECT_SOURCE_DIR}/harness/cli/main.c
  $<TARGET_OBJECTS:ct_pipeline> $<TARGET_OBJECTS:ct_crashers> $<TARGET_OBJECTS:ct_handlers_objects>)
ct_source_target(ct_command_without_bugs)
target_compile_definitions(ct_command_without_bugs PRIVATE
  CT_UBSAN_REPORTS_OVERFLOW=1 CT_UBSAN_REPORTS_DIVISION=1)

# With no compiler where the tests run, two of the matrix's builds are made here.
if(CMAKE_CROSSCOMPILING)
  get_target_property(host_sources sanitizers_host SOURCES)
  foreach(name address undefined)
    add_executable(${name}_host ${host_sources})
    target_link_libraries(${name}_host PRIVATE crashtest PkgConfig::CMOCKA pthread)
    add_executable(${name}_command ${PROJECT_SOURCE_DIR}/harness/checks/sanitizer/canary_bugs.c)
    target_link_libraries(${name}_command PRIVATE ct_command_without_bugs)
    foreach(program ${name}_host ${name}_command)
      ct_source_target(${program})
      target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
      target_compile_options(${program} PRIVATE -O1 -fsanitize=${name})
      target_link_options(${program} PRIVATE -fsanitize=${name})
    endforeach()
    ct_add_test(sanitizers_${name} SOURCES this_build.c LIBRARIES ct_sanitizer_trials)
    target_compile_definitions(test_sanitizers_${name} PRIVATE FLAGS="-fsanitize=${name}"
      HOST="$<TARGET_FILE:${name}_host>" COMMAND="$<TARGET_FILE:${name}_command>")
    add_dependencies(test_sanitizers_${name} ${name}_host ${name}_command)
  endforeach()
  return()
endif()

add_executable(test_sanitizers_matrix matrix.c)
ct_source_target(test_sanitizers_matrix)
target_include_directories(test_sanitizers_matrix PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test_sanitizers_matrix PRIVATE ct_sanitizer_trials)
target_compile_definitions(test_sanitizers_matrix PRIVATE ROOT="${PROJECT_SOURCE_DIR}"
  LIBRARY="$<TARGET_FILE:crashtest>" LIBRARY_FOLDER="$<TARGET_FILE_DIR:crashtest>"
  COMMAND_WITHOUT_BUGS="$<TARGET_FILE:ct_command_without_bugs>")
add_dependencies(test_sanitizers_matrix crashtest ct_command_without_bugs)
foreach(compiler gcc clang)
  add_test(NAME sanitizers_matrix_${compiler} COMMAND test_sanitizers_matrix ${compiler})
  set_tests_properties(sanitizers_matrix_${compiler} PROPERTIES LABELS slow TIMEOUT 600)
endforeach()
