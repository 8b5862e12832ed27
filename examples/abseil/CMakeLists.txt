# cmake -S examples/abseil -B build/abseil && cmake --build build/abseil
cmake_minimum_required(VERSION 3.21)
project(abseil_subject LANGUAGES CXX)

find_package(absl REQUIRED)
add_library(abseil_subject MODULE abseil.cpp)
target_link_libraries(abseil_subject PRIVATE absl::failure_signal_handler absl::symbolize)
