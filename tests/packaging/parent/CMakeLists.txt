# A C++-only project that uses every public target. Given CRASHTEST_URL, it also checks that
# crashtest is a quiet subproject.
cmake_minimum_required(VERSION 3.21)
project(parent LANGUAGES CXX)
include(CTest)

function(list_settings result)
  set(settings "")
  foreach(name BUILD_TESTING BUILD_SHARED_LIBS CMAKE_BUILD_TYPE CMAKE_CXX_FLAGS CMAKE_C_STANDARD
               CMAKE_INSTALL_PREFIX CMAKE_INSTALL_LIBDIR CMAKE_POSITION_INDEPENDENT_CODE
               CMAKE_PROJECT_VERSION CMAKE_EXE_LINKER_FLAGS CPACK_GENERATOR)
    list(APPEND settings "${name}=${${name}}" "$CACHE{${name}}")
  endforeach()
  set(${result} "${settings}" PARENT_SCOPE)
endfunction()

list_settings(before)
if(CRASHTEST_URL)
  include(FetchContent)
  FetchContent_Declare(crashtest GIT_REPOSITORY "${CRASHTEST_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(crashtest)
else()
  find_package(crashtest REQUIRED)
endif()
list_settings(after)
if(NOT before STREQUAL after)
  message(FATAL_ERROR "crashtest changed its parent's settings from\n${before}\nto\n${after}")
endif()

add_executable(shared main.cpp)
target_link_libraries(shared PRIVATE crashtest::crashtest crashtest::handlers)
add_executable(static main.cpp)
target_link_libraries(static PRIVATE crashtest::crashtest_static crashtest::handlers_static)

add_test(NAME shared COMMAND shared)
add_test(NAME static COMMAND static)
add_test(NAME cli COMMAND crashtest::cli --filter=sigsegv/null-write --format=json)
