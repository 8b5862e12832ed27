# Tests of the built-in checks on programs, which are made of the subjects in tests/subjects.
foreach(name checks hostile launches lifecycle)
  ct_add_test(audits_${name} SOURCES ${name}.c LIBRARIES ct_expectations ct_program_runs)
endforeach()
target_link_libraries(test_audits_checks PRIVATE ${CMAKE_DL_LIBS})
target_link_libraries(test_audits_lifecycle PRIVATE ${CMAKE_DL_LIBS})
target_link_libraries(test_audits_hostile PRIVATE ${CMAKE_DL_LIBS})
