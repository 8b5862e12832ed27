# The libraries that crashtest loads at run time, only while a case needs them. The build needs
# their headers, and their sonames to load them by.

# Gives TARGET the header's folder and the definition CT_SONAME_<NAME>.
function(ct_use_lazily target name header library package)
  find_path(CT_${name}_INCLUDE ${header})
  find_library(CT_${name}_LIBRARY lib${library}.so)
  mark_as_advanced(CT_${name}_INCLUDE CT_${name}_LIBRARY)
  if(NOT CT_${name}_INCLUDE OR NOT CT_${name}_LIBRARY)
    message(FATAL_ERROR "crashtest needs <${header}> and lib${library}.so. "
                        "On Debian and Ubuntu, install ${package}.")
  endif()
  execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${CT_${name}_LIBRARY} OUTPUT_VARIABLE headers)
  if(NOT headers MATCHES "SONAME +([^ \n]+)")
    message(FATAL_ERROR "Cannot read the soname of ${CT_${name}_LIBRARY} with ${CMAKE_OBJDUMP}.")
  endif()
  set_property(GLOBAL APPEND PROPERTY CT_LAZY_LIBRARIES ${CT_${name}_LIBRARY})
  target_include_directories(${target} SYSTEM PRIVATE ${CT_${name}_INCLUDE})
  target_compile_definitions(${target} PRIVATE CT_SONAME_${name}="${CMAKE_MATCH_1}")
endfunction()
