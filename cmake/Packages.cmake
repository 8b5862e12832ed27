# What `cpack` makes: a tarball, and a .deb where Debian's tools are at hand.
set(CPACK_GENERATOR TGZ)
find_program(CT_DPKG_SHLIBDEPS dpkg-shlibdeps)
mark_as_advanced(CT_DPKG_SHLIBDEPS)
if(CT_DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The crashtest project")
set(CPACK_PACKAGE_VENDOR ${CPACK_PACKAGE_CONTACT})
set(CPACK_PACKAGE_FILE_NAME crashtest-${PROJECT_VERSION}-linux-${CT_ARCH})
set(CPACK_PACKAGE_DESCRIPTION
  "The crashtest command, the death-test and signal-handler libraries, and their headers.")
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "${PROJECT_SOURCE_DIR}/build(-[^/]*)?/")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libcmocka-dev, libgtest-dev")
get_property(CPACK_CRASHTEST_LAZY_LIBRARIES GLOBAL PROPERTY CT_LAZY_LIBRARIES)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/package/deb-depends.cmake)

include(CPack)
