cmake_minimum_required(VERSION 3.21)
project(crashtest VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "A sanitizer-aware crash-testing harness for Linux")

include(cmake/Platform.cmake)
enable_language(ASM)
include(GNUInstallDirs)
include(cmake/Targets.cmake)

add_subdirectory(crashers)
add_subdirectory(harness)
include(cmake/Install.cmake)

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build crashtest's own tests" ON)
  if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()
