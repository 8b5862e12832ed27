# With crashtest installed:  cmake -S . -B build [-DCMAKE_PREFIX_PATH=PREFIX]
# To fetch and build it:     cmake -S . -B build -DCRASHTEST_URL=GIT_URL [-DCRASHTEST_TAG=TAG]
# Then:                      cmake --build build && ctest --test-dir build
cmake_minimum_required(VERSION 3.21)
project(cmocka_example LANGUAGES C)

if(CRASHTEST_URL)
  set(CRASHTEST_TAG main CACHE STRING "The branch, tag or commit of crashtest")
  include(FetchContent)
  FetchContent_Declare(crashtest GIT_REPOSITORY "${CRASHTEST_URL}" GIT_TAG ${CRASHTEST_TAG})
  FetchContent_MakeAvailable(crashtest)
else()
  find_package(crashtest 0.1 REQUIRED)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_executable(example test_vm.c vm.c)
target_link_libraries(example PRIVATE crashtest::crashtest crashtest::handlers PkgConfig::CMOCKA)

enable_testing()
add_test(NAME example COMMAND example)
