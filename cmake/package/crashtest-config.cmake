include(CMakeFindDependencyMacro)
find_dependency(Threads)

include("${CMAKE_CURRENT_LIST_DIR}/crashtest-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/crashtest-discover.cmake")
