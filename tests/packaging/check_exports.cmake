# SHARED and ARCHIVE export exactly the functions that HEADERS declare, among them all that the file
# RELEASED lists. With ARCHIVE_HAS_PARTS its members may share further names, all within ct_.
cmake_minimum_required(VERSION 3.21)

set(toolchain "^(_init|_fini|_edata|_end|__bss_start|mangle_path)$|^DW\\.ref\\.|^llvm_|^lprof"
  "|^_+(odr_asan|asan|msan|tsan|gcov|llvm|cov|prof)")
string(JOIN "" toolchain ${toolchain})

function(defined_names result)
  execute_process(COMMAND ${NM} --portability --defined-only --extern-only ${ARGN}
    OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[^\n]+" names "${output}")
  list(FILTER names EXCLUDE REGEX ":$")
  list(TRANSFORM names REPLACE " .*" "")
  list(FILTER names EXCLUDE REGEX "${toolchain}")
  if(NOT names)
    message(FATAL_ERROR "nm shows no names for ${ARGN}")
  endif()
  set(${result} ${names} PARENT_SCOPE)
endfunction()

function(declared_names result)
  set(names "")
  foreach(header IN LISTS HEADERS)
    file(READ ${header} text)
    string(REGEX MATCH "visibility push.*visibility pop" text "${text}")
    string(REGEX REPLACE "/\\*[^*]*\\*+([^/*][^*]*\\*+)*/" "" text "${text}")
    string(REGEX MATCHALL "ct_[a-z0-9_]+\\(" found "${text}")
    list(APPEND names ${found})
  endforeach()
  list(TRANSFORM names REPLACE "\\(" "")
  set(${result} ${names} PARENT_SCOPE)
endfunction()

function(expect_among names others complaint)
  list(REMOVE_ITEM names ${others})
  if(names)
    message(SEND_ERROR "${complaint}: ${names}")
  endif()
endfunction()

declared_names(declared)
file(STRINGS ${RELEASED} released)
expect_among("${released}" "${declared}" "No header declares these released names")

defined_names(exported --dynamic ${SHARED})
expect_among("${declared}" "${exported}" "${SHARED} does not export")
expect_among("${exported}" "${declared}" "${SHARED} exports what no public header declares")

defined_names(global ${ARCHIVE})
expect_among("${declared}" "${global}" "${ARCHIVE} does not define")
if(ARCHIVE_HAS_PARTS)
  list(FILTER global EXCLUDE REGEX "^ct_")
endif()
expect_among("${global}" "${declared}" "${ARCHIVE} defines names that may clash with a user's")
