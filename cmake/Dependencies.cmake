# The libraries that crashtest loads at run time, only while a case needs them. The build needs
# their headers, and their sonames to load them by.

include(CheckCSourceCompiles)

# Stops with NEED unless the preprocessor's CONDITION holds after HEADER.
function(ct_require header condition need)
  string(MAKE_C_IDENTIFIER "CT_HAS_${condition}" holds)
  set(CMAKE_REQUIRED_QUIET ON)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  check_c_source_compiles("#include <${header}>\n#if !(${condition})\n#error\n#endif\nint a;" ${holds})
  if(NOT ${holds})
    unset(${holds} CACHE)
    message(FATAL_ERROR "crashtest needs ${need} or later, and <${header}> is from an older one.")
  endif()
endfunction()

ct_require(limits.h "__GLIBC__ * 100 + __GLIBC_MINOR__ >= 234" "glibc 2.34")
ct_require(linux/version.h "LINUX_VERSION_CODE >= 0x050300" "the headers of Linux 5.3")
if(NOT CMAKE_CROSSCOMPILING AND CMAKE_SYSTEM_VERSION VERSION_LESS 5.3)
  message(WARNING "crashtest needs Linux 5.3 or later to run, and this is ${CMAKE_SYSTEM_VERSION}.")
endif()

# Gives TARGET the header's folder and the definition CT_SONAME_<NAME>. LIBRARY is what follows -l,
# or a file's name. The oldest release that will do may follow, and then its test for ct_require.
function(ct_use_lazily target name header library package)
  if(NOT library MATCHES "[.]so")
    set(library lib${library}.so)
  endif()
  # Packages come and go, so what was found before may be stale.
  if(NOT EXISTS "${CT_${name}_INCLUDE}/${header}")
    unset(CT_${name}_INCLUDE CACHE)
  endif()
  if(NOT EXISTS "${CT_${name}_LIBRARY}")
    unset(CT_${name}_LIBRARY CACHE)
  endif()
  find_path(CT_${name}_INCLUDE ${header} PATH_SUFFIXES libxml2)
  find_library(CT_${name}_LIBRARY ${library})
  mark_as_advanced(CT_${name}_INCLUDE CT_${name}_LIBRARY)
  if(NOT CT_${name}_INCLUDE OR NOT CT_${name}_LIBRARY)
    message(FATAL_ERROR "crashtest needs <${header}> and ${library}. "
                        "On Debian and Ubuntu, install ${package}.")
  endif()
  if(ARGC GREATER 5)
    set(CMAKE_REQUIRED_INCLUDES ${CT_${name}_INCLUDE})
    ct_require(${header} "${ARGV6}" "${ARGV5}")
  endif()
  execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${CT_${name}_LIBRARY} OUTPUT_VARIABLE headers)
  if(NOT headers MATCHES "SONAME +([^ \n]+)")
    message(FATAL_ERROR "Cannot read the soname of ${CT_${name}_LIBRARY} with ${CMAKE_OBJDUMP}.")
  endif()
  set_property(GLOBAL APPEND PROPERTY CT_LAZY_LIBRARIES ${CT_${name}_LIBRARY})
  target_include_directories(${target} SYSTEM PRIVATE ${CT_${name}_INCLUDE})
  target_compile_definitions(${target} PRIVATE CT_SONAME_${name}="${CMAKE_MATCH_1}")
endfunction()
