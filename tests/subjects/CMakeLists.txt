# Subjects for --handler=LIB:SYMBOL: one right handler, and many that are wrong in one way each.

add_custom_target(ct_subjects)

# A subject stands for someone else's library, and a sanitizer's calls would be a flaw of its own.
function(ct_subject_settings target)
  ct_source_target(${target})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(${target} PRIVATE -fno-sanitize=all)
  target_link_options(${target} PRIVATE -fno-sanitize=all)
endfunction()

add_library(ct_subject_parts OBJECT parts.c ${CT_ARCH}/processor.c)
ct_subject_settings(ct_subject_parts)
target_link_libraries(ct_subject_parts PUBLIC ${CT_TEST_ZYDIS})

# Each source becomes libNAME.so in this folder.
foreach(source right.c chaining.c conduct.c setup.c recovery.c calls.c threads.c stacks.c
               helpers.c installs.c async.c lifecycle.c reporters.c runtime.c
               ${CT_ARCH}/advance.c ${CT_ARCH}/registers.c)
  get_filename_component(name ${source} NAME_WE)
  add_library(ct_subject_${name} MODULE ${source})
  ct_subject_settings(ct_subject_${name})
  target_link_libraries(ct_subject_${name} PRIVATE ct_subject_parts)
  set_target_properties(ct_subject_${name} PROPERTIES OUTPUT_NAME ${name})
  # The others never uninstall, so their code must outlive dlclose.
  if(NOT name STREQUAL lifecycle)
    target_link_options(ct_subject_${name} PRIVATE LINKER:-z,nodelete)
  endif()
  add_dependencies(ct_subjects ct_subject_${name})
endforeach()

# From the sources, so that it has no sanitizer's calls in any build.
get_target_property(handler_sources ct_handlers_objects SOURCES)
list(TRANSFORM handler_sources PREPEND ${PROJECT_SOURCE_DIR}/harness/handlers/)
target_sources(ct_subject_runtime PRIVATE ${handler_sources})
