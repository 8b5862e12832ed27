find_package(Threads REQUIRED)

function(ct_add_handlers_test name source)
  ct_add_test(handlers_${name} SOURCES ${source} LIBRARIES ct_handlers_test_support ${ARGN})
endfunction()

add_library(ct_handlers_test_support STATIC child.c seccomp.c ${CT_ARCH}/faults.c)
ct_source_target(ct_handlers_test_support)
target_include_directories(ct_handlers_test_support
  PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(ct_handlers_test_support PUBLIC PkgConfig::CMOCKA Threads::Threads)

ct_add_handlers_test(forwarding test_forwarding.c crashtest::handlers)
ct_add_handlers_test(install test_install.c crashtest::handlers)
ct_add_handlers_test(races test_races.c crashtest::handlers)
ct_add_handlers_test(altstack test_altstack.c crashtest_handlers_static)
ct_add_handlers_test(safe_copy test_safe_copy.c crashtest_handlers_static)
ct_add_handlers_test(safe_signals test_safe_signals.c crashtest::handlers)
ct_run_in_emulator_by_ci(handlers_safe_signals test_handlers_safe_signals)
if(CT_ARCH STREQUAL x86_64)
  ct_add_handlers_test(divide x86_64/test_divide.c crashtest::handlers)
  ct_add_handlers_test(decoder x86_64/test_decoder.c crashtest::handlers ${CT_TEST_ZYDIS})
endif()

ct_add_handlers_test(counters test_counters.c crashtest_handlers_static)
target_link_options(test_handlers_counters PRIVATE LINKER:--wrap=syscall)

ct_add_handlers_test(dlopen test_dlopen.c ${CMAKE_DL_LIBS})
target_compile_definitions(test_handlers_dlopen PRIVATE
  HANDLERS_LIBRARY="$<TARGET_FILE:crashtest_handlers>")
add_dependencies(test_handlers_dlopen crashtest_handlers)

ct_add_test(handlers_cxx SOURCES test_cxx.cpp LIBRARIES crashtest::handlers)

add_test(NAME handlers_symbols COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM}
  -DARCHIVE=$<TARGET_FILE:crashtest_handlers_static>
  -P ${CMAKE_CURRENT_SOURCE_DIR}/check_symbols.cmake)
