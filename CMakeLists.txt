cmake_minimum_required(VERSION 3.21)

set(parent_version "${CMAKE_PROJECT_VERSION}")
project(crashtest VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "A sanitizer-aware crash-testing harness for Linux")

# CMake gives a parent project that has no version the version of its first subproject.
if(NOT PROJECT_IS_TOP_LEVEL AND parent_version STREQUAL "")
  foreach(part "" _MAJOR _MINOR _PATCH _TWEAK)
    unset(CMAKE_PROJECT_VERSION${part} CACHE)
  endforeach()
endif()

include(cmake/Platform.cmake)
enable_language(ASM)
include(cmake/Targets.cmake)

add_subdirectory(crashers)
add_subdirectory(harness)
include(cmake/PublicTargets.cmake)

option(CRASHTEST_INSTALL "Give crashtest install rules" ${PROJECT_IS_TOP_LEVEL})
if(CRASHTEST_INSTALL)
  include(cmake/Install.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL)
  if(CRASHTEST_INSTALL)
    include(cmake/Packages.cmake)
  endif()
  option(BUILD_TESTING "Build crashtest's own tests" ON)
  if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()
