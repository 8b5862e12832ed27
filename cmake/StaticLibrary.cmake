# Adds a static library of the object libraries that follow, which shows a linker only their public
# names. An archive cannot hide what its members share, so it has one member.
function(ct_add_static_library target)
  set(objects)
  foreach(part IN LISTS ARGN)
    list(APPEND objects $<TARGET_OBJECTS:${part}>)
    # objcopy cannot change the names in bytecode. clang takes the last two only with -flto.
    target_compile_options(${part} PRIVATE -fno-lto
      "$<$<COMPILE_LANG_AND_ID:C,Clang>:-fno-whole-program-vtables;-fno-sanitize=cfi>")
  endforeach()
  set(merged ${CMAKE_CURRENT_BINARY_DIR}/${target}$<CONFIG>.o)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/LocalizeNames.cmake)
  add_custom_command(OUTPUT ${merged}
    COMMAND ${CMAKE_LINKER} -r -o ${merged} ${objects}
    COMMAND ${CMAKE_COMMAND} -DOBJECT=${merged} -DREADELF=${CMAKE_READELF}
      -DOBJCOPY=${CMAKE_OBJCOPY} -P ${script}
    DEPENDS ${ARGN} ${objects} ${script} COMMAND_EXPAND_LISTS VERBATIM)
  add_library(${target} STATIC ${merged})
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
endfunction()
