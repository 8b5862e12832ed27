add_library(ct_handlers_objects OBJECT
  altstack.c chain.c claims.c counters.c div_length.c divide.c entries.c fault_mask.c forward.c layers.c lock.c
  report.c safe_copy.c saved_action.c write.c
  ${CT_ARCH}/choose_mover.c ${CT_ARCH}/movers.S ${CT_ARCH}/processor.c)
ct_source_target(ct_handlers_objects)
# Binds calls at load time: the lazy resolver needs kilobytes of a signal stack that may be small.
target_compile_options(ct_handlers_objects PRIVATE -fno-plt)

add_library(crashtest_handlers SHARED $<TARGET_OBJECTS:ct_handlers_objects>)
add_library(crashtest_handlers_static STATIC $<TARGET_OBJECTS:ct_handlers_objects>)
ct_source_target(crashtest_handlers)
ct_source_target(crashtest_handlers_static)
set_target_properties(crashtest_handlers crashtest_handlers_static PROPERTIES
  OUTPUT_NAME crashtest-handlers)
set_target_properties(crashtest_handlers PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
# A later handler may still chain to ours after dlclose, so the code must stay mapped.
target_link_options(crashtest_handlers PRIVATE LINKER:-z,nodelete)
