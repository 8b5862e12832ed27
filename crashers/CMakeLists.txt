find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c ${CT_ARCH}/*.[cS])
add_library(ct_crashers OBJECT ${sources})
ct_source_target(ct_crashers)
target_link_libraries(ct_crashers PUBLIC Threads::Threads)

# A source's own options come last, so this overrides -fno-stack-protector in the user's flags.
set_source_files_properties(${CT_ARCH}/stack_smash.c PROPERTIES
  COMPILE_OPTIONS -fstack-protector-all)
