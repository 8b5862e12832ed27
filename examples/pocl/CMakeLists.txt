# cmake -S examples/pocl -B build/pocl && cmake --build build/pocl
cmake_minimum_required(VERSION 3.21)
project(pocl_subject LANGUAGES C)

find_package(OpenCL REQUIRED)
add_library(pocl_subject MODULE pocl.c)
target_link_libraries(pocl_subject PRIVATE OpenCL::OpenCL)
