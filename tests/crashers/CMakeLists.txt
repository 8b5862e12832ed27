find_package(Threads REQUIRED)

# Adds a test that watches crashers through the oracle.
function(ct_add_crasher_test name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;LIBRARIES")
  ct_add_test(${name} SOURCES ${ARG_SOURCES} LIBRARIES crasher_oracle ${ARG_LIBRARIES})
endfunction()

file(GLOB machine CONFIGURE_DEPENDS ${CT_ARCH}/*.[cS])
add_library(crasher_oracle OBJECT oracle.c ${machine})
ct_source_target(crasher_oracle)
target_include_directories(crasher_oracle PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(crasher_oracle PUBLIC PkgConfig::CMOCKA Threads::Threads ${CT_TEST_ZYDIS})
# The oracle gives each new thread an alternate stack, as a runtime would.
target_link_options(crasher_oracle INTERFACE LINKER:--wrap=pthread_create)

ct_add_crasher_test(crashers_promises SOURCES promises.c LIBRARIES ct_crashers)
ct_run_in_emulator_by_ci(crashers_promises test_crashers_promises)
ct_add_crasher_test(crashers_conditions SOURCES conditions.c LIBRARIES ct_crashers)
ct_add_crasher_test(crashers_from_cxx SOURCES from_cxx.cpp LIBRARIES ct_crashers)

# The plain-C crashers under UBSan: once as they are, and once with CT_NO_SANITIZE defined away.
set(plain_c_sources float.c null.c note.c ${CT_ARCH}/float_traps.c)
if(CT_ARCH STREQUAL x86_64)
  list(APPEND plain_c_sources x86_64/integer.c)
endif()
list(TRANSFORM plain_c_sources PREPEND ${PROJECT_SOURCE_DIR}/crashers/)
set(ubsan -fsanitize=undefined,float-divide-by-zero)
foreach(variant with_attribute without_attribute)
  add_library(crashers_${variant} OBJECT ${plain_c_sources})
  ct_source_target(crashers_${variant})
  target_compile_options(crashers_${variant} PRIVATE ${ubsan})
  target_link_options(crashers_${variant} INTERFACE ${ubsan})
  set_target_properties(crashers_${variant} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  ct_add_crasher_test(crashers_${variant} SOURCES ubsan.c LIBRARIES crashers_${variant})
  # The reports are wanted here, and on stderr, whatever the caller's options say.
  set_tests_properties(crashers_${variant} PROPERTIES
    ENVIRONMENT "UBSAN_OPTIONS=symbolize=0;ASAN_OPTIONS=;TSAN_OPTIONS=;MSAN_OPTIONS=")
endforeach()
target_include_directories(crashers_without_attribute BEFORE PRIVATE without_attribute)
target_compile_definitions(test_crashers_with_attribute PRIVATE HAS_ATTRIBUTE=1)
target_compile_definitions(test_crashers_without_attribute PRIVATE HAS_ATTRIBUTE=0)
