# cmake -S examples/glog -B build/glog && cmake --build build/glog
cmake_minimum_required(VERSION 3.21)
project(glog_subject LANGUAGES CXX)

find_package(PkgConfig REQUIRED)
pkg_check_modules(GLOG REQUIRED IMPORTED_TARGET libglog)
add_library(glog_subject MODULE glog.cpp)
target_link_libraries(glog_subject PRIVATE PkgConfig::GLOG)
