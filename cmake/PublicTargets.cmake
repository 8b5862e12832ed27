# The targets that other projects use. Each has one name, installed or as a subproject.
function(ct_publish target name)
  add_library(crashtest::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
endfunction()

ct_publish(crashtest crashtest)
ct_publish(crashtest_static crashtest_static)
ct_publish(crashtest_handlers handlers)
ct_publish(crashtest_handlers_static handlers_static)

# It leaves the choice of GoogleTest to the project. Loading the shared library would add a tenth to
# each re-executed child.
add_library(crashtest_gtest_death INTERFACE)
target_link_libraries(crashtest_gtest_death INTERFACE crashtest_static)
target_compile_options(crashtest_gtest_death INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-include crashtest/gtest-death.h>")
ct_publish(crashtest_gtest_death gtest_death)

add_executable(crashtest::cli ALIAS crashtest_cli)
set_target_properties(crashtest_cli PROPERTIES EXPORT_NAME cli)

target_link_options(crashtest PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/package/hide-sections.map")

include(${CMAKE_CURRENT_LIST_DIR}/package/crashtest-discover.cmake)
