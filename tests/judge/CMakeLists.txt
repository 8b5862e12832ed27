# The judge is pure, so these tests give it made-up observations.
foreach(name promise rules checks)
  ct_add_test(judge_${name} SOURCES ${name}.c
    LIBRARIES ct_test_support ct_command ct_bugs ct_pipeline ct_crashers ct_handlers_objects ${CMAKE_DL_LIBS})
endforeach()
