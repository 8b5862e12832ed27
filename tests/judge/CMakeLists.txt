# The judge is pure, so these tests give it made-up observations.
ct_add_test(judge_promise SOURCES promise.c
  LIBRARIES ct_test_support ct_command ct_bugs ct_pipeline ct_crashers ct_handlers_objects ${CMAKE_DL_LIBS})
