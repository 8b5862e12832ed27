# Sets CT_ARCH, the name of the folders that hold this processor's code.
#
# One unmarked object turns CET or BTI off for a whole program, and CFLAGS do not reach assembly
# files. The options below have each of them marked.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64|AMD64)$")
    set(CT_ARCH x86_64)
    add_compile_options($<$<COMPILE_LANGUAGE:ASM>:-fcf-protection>)
    return()
  elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
    set(CT_ARCH aarch64)
    add_compile_options(
      "$<$<COMPILE_LANGUAGE:ASM>:-include${CMAKE_CURRENT_LIST_DIR}/branch_protection.inc>")
    return()
  endif()
endif()
message(FATAL_ERROR "crashtest runs only on 64-bit Linux, x86-64 or AArch64, but this build is for "
                    "${CMAKE_SYSTEM_NAME} on ${CMAKE_SYSTEM_PROCESSOR} "
                    "with ${CMAKE_SIZEOF_VOID_P}-byte pointers.")
