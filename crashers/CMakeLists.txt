find_package(Threads REQUIRED)

add_library(ct_crashers OBJECT
  abort.c
  find.c
  float.c
  integer.c
  mapping.c
  note.c
  null.c
  page.c
  stack_overflow.c
  ${CT_ARCH}/catalogue.c
  ${CT_ARCH}/exec_data.c
  ${CT_ARCH}/float_traps.c
  ${CT_ARCH}/instructions.c
  ${CT_ARCH}/pkey.c
  ${CT_ARCH}/recursion.S
  ${CT_ARCH}/seccomp.c
  ${CT_ARCH}/stack_smash.c
  ${CT_ARCH}/stubs.S)
ct_source_target(ct_crashers)
target_link_libraries(ct_crashers PUBLIC Threads::Threads)

# A source's own options come last, so this overrides -fno-stack-protector in the user's flags.
set_source_files_properties(${CT_ARCH}/stack_smash.c PROPERTIES
  COMPILE_OPTIONS -fstack-protector-all)
