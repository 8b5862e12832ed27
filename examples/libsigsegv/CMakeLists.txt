# cmake -S examples/libsigsegv -B build/libsigsegv && cmake --build build/libsigsegv
cmake_minimum_required(VERSION 3.21)
project(libsigsegv_subject LANGUAGES C)

find_library(SIGSEGV_LIBRARY sigsegv REQUIRED)
add_library(libsigsegv_subject MODULE libsigsegv.c)
target_link_libraries(libsigsegv_subject PRIVATE ${SIGSEGV_LIBRARY})
