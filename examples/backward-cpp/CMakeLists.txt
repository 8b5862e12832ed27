# cmake -S examples/backward-cpp -B build/backward-cpp && cmake --build build/backward-cpp
cmake_minimum_required(VERSION 3.21)
project(backward_subject LANGUAGES CXX)

find_path(BACKWARD_INCLUDE_DIR backward.hpp REQUIRED)
add_library(backward-cpp_subject MODULE backward.cpp)
target_include_directories(backward-cpp_subject SYSTEM PRIVATE ${BACKWARD_INCLUDE_DIR})
