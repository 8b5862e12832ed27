# Runs inside cpack. dpkg-shlibdeps cannot see what is loaded with dlopen, so this adds the packages
# that own those libraries. Their names differ between releases of a distribution.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

set(packages "")
foreach(library IN LISTS CPACK_CRASHTEST_LAZY_LIBRARIES)
  file(REAL_PATH "${library}" file)
  # dpkg may know a file in /usr/lib by its name in /lib.
  string(REGEX REPLACE "^/usr/" "/" other_name "${file}")
  execute_process(COMMAND dpkg-query --search "${file}" "${other_name}"
    OUTPUT_VARIABLE owner ERROR_QUIET)
  if(NOT owner MATCHES "^([^: ]+):")
    message(FATAL_ERROR "No Debian package owns ${file}, so a .deb cannot depend on it. "
                        "Build against the system's copy, or make a tarball with cpack -G TGZ.")
  endif()
  list(APPEND packages ${CMAKE_MATCH_1})
endforeach()
list(REMOVE_DUPLICATES packages)
list(JOIN packages ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
