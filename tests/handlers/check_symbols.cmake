# Holds the handlers library to async-signal-safe imports.
cmake_minimum_required(VERSION 3.21)

# The first two lines are from POSIX's list. The rest are bare system calls, errno and compiler support.
# __tls_get_addr is left out on purpose: it can call malloc.
set(signal_safe
  getpid memcpy memset pthread_sigmask raise sigaction sigaddset sigemptyset sigfillset sigismember
  fcntl sigpending strcmp strlen
  syscall __errno_location __stack_chk_fail __stack_chk_guard __memcpy_chk _GLOBAL_OFFSET_TABLE_)
set(altstack_only getauxval mmap mprotect munmap sigaltstack)
set(instrumentation "^__(asan|lsan|msan|tsan|ubsan|sanitizer|gcov|llvm|start_|stop_)|^llvm_gc")

function(list_symbols result)
  execute_process(COMMAND ${NM} --portability ${ARGN}
    OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[^\n]+" lines "${output}")
  set(${result} "${lines}" PARENT_SCOPE)
endfunction()

list_symbols(imports --undefined-only --print-file-name ${ARCHIVE})
if(NOT imports MATCHES " sigaction U")
  message(FATAL_ERROR "nm does not show that ${ARCHIVE} calls sigaction: ${imports}")
endif()
foreach(line IN LISTS imports)
  string(REGEX REPLACE ".*: ([^ ]+) .*" "\\1" name "${line}")
  if(NOT (name IN_LIST signal_safe OR name MATCHES "^ct_|^__aarch64_(cas|swp|ld)|${instrumentation}"
          OR (name IN_LIST altstack_only AND line MATCHES "altstack\\.c\\.o")))
    message(SEND_ERROR "not known to be async-signal-safe: ${line}")
  endif()
endforeach()
