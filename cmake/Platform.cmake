# Sets CT_ARCH, the name of the folders that hold this processor's code.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64|AMD64)$"
   AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  set(CT_ARCH x86_64)
  # One unmarked object turns CET off for a whole program, and CFLAGS do not reach assembly files.
  # With this flag, <cet.h> marks each of them.
  add_compile_options($<$<COMPILE_LANGUAGE:ASM>:-fcf-protection>)
else()
  message(FATAL_ERROR "crashtest runs only on 64-bit Linux x86-64, but this build is for "
                      "${CMAKE_SYSTEM_NAME} on ${CMAKE_SYSTEM_PROCESSOR} "
                      "with ${CMAKE_SIZEOF_VOID_P}-byte pointers.")
endif()
