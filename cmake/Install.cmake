# Install rules. No installed file names the prefix, so the tree can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(DIRECTORY include/crashtest TYPE INCLUDE)
install(TARGETS crashtest crashtest_static crashtest_handlers crashtest_handlers_static crashtest_cli
  crashtest_gtest_death
  EXPORT crashtest-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES ${PROJECT_BINARY_DIR}/manual/crashtest.1 OPTIONAL DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/manual/crashtest.bash OPTIONAL RENAME crashtest
  DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/bash-completion/completions)
install(FILES README.md LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/crashtest)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/crashtest)

function(ct_install_cmake_package)
  set(folder ${CMAKE_INSTALL_LIBDIR}/cmake/crashtest)
  set(version_file ${PROJECT_BINARY_DIR}/package/crashtest-config-version.cmake)
  write_basic_package_version_file(${version_file} COMPATIBILITY SameMajorVersion)
  install(EXPORT crashtest-targets NAMESPACE crashtest:: DESTINATION ${folder})
  install(FILES cmake/package/crashtest-config.cmake cmake/package/crashtest-discover.cmake
    cmake/package/crashtest-discover.in ${version_file} DESTINATION ${folder})
endfunction()

function(ct_install_pkg_config name description private_libraries)
  set(libdir "")
  set(includedir "")
  if(IS_ABSOLUTE ${CMAKE_INSTALL_LIBDIR})
    set(prefix ${CMAKE_INSTALL_PREFIX})
  else()
    file(RELATIVE_PATH up /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
    string(REGEX REPLACE "/$" "" prefix "\${pcfiledir}/${up}")
  endif()
  # Appending an absolute path replaces what is before it.
  cmake_path(APPEND libdir "\${prefix}" ${CMAKE_INSTALL_LIBDIR})
  cmake_path(APPEND includedir "\${prefix}" ${CMAKE_INSTALL_INCLUDEDIR})
  configure_file(cmake/package/library.pc.in package/${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/package/${name}.pc
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

ct_install_cmake_package()
ct_install_pkg_config(crashtest "Sanitizer-aware death tests" "-pthread -l${CMAKE_DL_LIBS}")
ct_install_pkg_config(crashtest-handlers "Signal handlers to ship inside a runtime" "")
