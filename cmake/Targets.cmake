# The compiler settings that all of crashtest's own code shares.
option(CRASHTEST_WERROR "Treat compiler warnings in crashtest's source as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "The kind of build" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# Gives a target of the product its include paths, warnings and hidden symbols.
function(ct_source_target target)
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/harness
      ${PROJECT_SOURCE_DIR}/harness/arch/${CT_ARCH})
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE CT_VERSION="${PROJECT_VERSION}")
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wconversion>"
    $<$<BOOL:${CRASHTEST_WERROR}>:-Werror>)
  set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET hidden)
endfunction()
