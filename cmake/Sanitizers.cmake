# Gives TARGET the definition NAME: 1 if, under this build's flags, the C expression on the ints a
# and b compiles to a call of the UBSan handler. No macro tells that for gcc, or for a single check.
function(ct_define_if_ubsan_reports target name expression handler)
  set(work ${CMAKE_CURRENT_BINARY_DIR}/${name})
  file(WRITE ${work}.c "int probe(int a, int b) { return ${expression}; }\n")
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  set(CMAKE_TRY_COMPILE_CONFIGURATION ${CMAKE_BUILD_TYPE})
  try_compile(compiled ${work}.dir ${work}.c COMPILE_DEFINITIONS -fno-lto COPY_FILE ${work}.a)
  set(calls "")
  if(compiled)
    file(STRINGS ${work}.a calls REGEX ${handler})
  endif()
  target_compile_definitions(${target} PRIVATE ${name}=$<BOOL:${calls}>)
endfunction()

# The harness talks to the kernel and to uninstrumented libraries, whose writes MemorySanitizer
# cannot see. harness/base/msan.h has the rest.
function(ct_exempt_from_msan target)
  target_compile_options(${target} PRIVATE
    $<$<COMPILE_LANG_AND_ID:C,Clang>:-fno-sanitize=memory>)
endfunction()
