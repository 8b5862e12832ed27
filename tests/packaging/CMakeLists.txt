function(ct_add_exports_test target headers)
  add_test(NAME exports_${target} COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} "-DHEADERS=${headers}"
    -DRELEASED=${PROJECT_SOURCE_DIR}/tests/data/release-0.1.0/${target}.symbols ${ARGN}
    -DSHARED=$<TARGET_FILE:${target}> -DARCHIVE=$<TARGET_FILE:${target}_static>
    -P ${CMAKE_CURRENT_SOURCE_DIR}/check_exports.cmake)
endfunction()

file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/crashtest/*.h)
set(handlers_header ${PROJECT_SOURCE_DIR}/include/crashtest/handlers.h)
list(REMOVE_ITEM headers ${handlers_header})
ct_add_exports_test(crashtest "${headers}")
ct_add_exports_test(crashtest_handlers ${handlers_header} -DARCHIVE_HAS_PARTS=ON)

if(CT_ARCH STREQUAL x86_64)
  add_test(NAME cet_marks COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cet_marks ${CMAKE_READELF}
    $<TARGET_OBJECTS:ct_library> $<TARGET_OBJECTS:ct_pipeline> $<TARGET_OBJECTS:ct_crashers>
    $<TARGET_OBJECTS:ct_handlers_objects> COMMAND_EXPAND_LISTS)
endif()

if(CMAKE_CROSSCOMPILING)
  return()
endif()

add_test(NAME setup COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/setup ${PROJECT_SOURCE_DIR})
add_test(NAME old_versions
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/old_versions ${CMAKE_COMMAND} ${PROJECT_SOURCE_DIR})
set_tests_properties(old_versions PROPERTIES LABELS slow)

# MemorySanitizer would need a GoogleTest built with it. An absolute folder would escape the
# temporary prefix.
if(NOT CRASHTEST_INSTALL OR CMAKE_CXX_FLAGS MATCHES "sanitize=memory"
   OR IS_ABSOLUTE "${CMAKE_INSTALL_LIBDIR}" OR IS_ABSOLUTE "${CMAKE_INSTALL_INCLUDEDIR}")
  return()
endif()

set(ways install tarball fetch)
if(CT_DPKG_SHLIBDEPS)
  list(APPEND ways deb)
endif()
set(toolchain CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER}
  "CFLAGS=${CMAKE_C_FLAGS}" "CXXFLAGS=${CMAKE_CXX_FLAGS}")
foreach(way IN LISTS ways)
  add_test(NAME packaging_${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/consume ${way}
    ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  set_tests_properties(packaging_${way} PROPERTIES
    LABELS slow TIMEOUT 300 ENVIRONMENT "${toolchain}")
endforeach()

add_test(NAME packaging_discover COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/discover ${PROJECT_BINARY_DIR})
set_tests_properties(packaging_discover PROPERTIES LABELS slow TIMEOUT 300)
