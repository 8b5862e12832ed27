# With crashtest installed:  cmake -S . -B build [-DCMAKE_PREFIX_PATH=PREFIX]
# To fetch and build it:     cmake -S . -B build -DCRASHTEST_URL=GIT_URL [-DCRASHTEST_TAG=TAG]
# Then:                      cmake --build build && ctest --test-dir build
cmake_minimum_required(VERSION 3.21)
project(gtest_example LANGUAGES CXX)

if(CRASHTEST_URL)
  set(CRASHTEST_TAG main CACHE STRING "The branch, tag or commit of crashtest")
  include(FetchContent)
  FetchContent_Declare(crashtest GIT_REPOSITORY "${CRASHTEST_URL}" GIT_TAG ${CRASHTEST_TAG})
  FetchContent_MakeAvailable(crashtest)
else()
  find_package(crashtest 0.2 REQUIRED)
endif()

find_package(GTest REQUIRED)

add_executable(example stack_test.cpp unchanged_test.cpp)
target_compile_features(example PRIVATE cxx_std_17)
# This takes over EXPECT_DEATH and its kin. For EXPECT_CRASH alone, link crashtest::crashtest.
target_link_libraries(example PRIVATE crashtest::gtest_death GTest::gtest_main)

enable_testing()
add_test(NAME example COMMAND example)
