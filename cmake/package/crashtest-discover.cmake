# crashtest_discover_tests(
#   [PREFIX text]              put before each test's name
#   [HANDLER library:symbol]   the subject; the library may be a target's name
#   [COMMAND word...]          or a program as the subject; the first word may be a target's name
#   [SUITES file...]           or the scenarios of suite files, in place of the built-in checks
#   [MODES mode...] [FILTER glob...] [SKIP glob...]
#   [OPTIONS option...]        further options for each run
#   [WORKING_DIRECTORY folder] [PROPERTIES name value...])
#
# Makes each case a ctest test of its own. The cases are listed each time that ctest starts, so an
# edited suite needs no new build.
function(crashtest_discover_tests)
  cmake_parse_arguments(PARSE_ARGV 0 ARG "" "PREFIX;HANDLER;WORKING_DIRECTORY"
    "COMMAND;SUITES;MODES;FILTER;SKIP;OPTIONS;PROPERTIES")
  if(ARG_UNPARSED_ARGUMENTS OR ARG_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "crashtest_discover_tests does not understand: "
                        "${ARG_UNPARSED_ARGUMENTS} ${ARG_KEYWORDS_MISSING_VALUES}")
  endif()
  if(NOT ARG_WORKING_DIRECTORY)
    set(ARG_WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  endif()

  # Each of these is CMake source: arguments in brackets, so that no character in them is special.
  set(choice "")
  set(before "")
  set(after "")
  set(properties "")
  if(ARG_SUITES)
    set(before " suite")
  endif()
  foreach(suite IN LISTS ARG_SUITES)
    get_filename_component(suite "${suite}" ABSOLUTE)
    _crashtest_quote(choice "${suite}")
    _crashtest_quote(before "${suite}")
  endforeach()
  foreach(option MODES FILTER SKIP)
    string(REGEX REPLACE "S$" "" flag ${option})
    string(TOLOWER ${flag} flag)
    foreach(value IN LISTS ARG_${option})
      _crashtest_quote(choice "--${flag}=${value}")
    endforeach()
  endforeach()
  if(ARG_HANDLER)
    if(ARG_HANDLER MATCHES "^(.+):([^:]+)$" AND TARGET "${CMAKE_MATCH_1}")
      set(ARG_HANDLER "$<TARGET_FILE:${CMAKE_MATCH_1}>:${CMAKE_MATCH_2}")
    endif()
    _crashtest_quote(after "--handler=${ARG_HANDLER}")
  endif()
  foreach(option IN LISTS ARG_OPTIONS)
    _crashtest_quote(after "${option}")
  endforeach()
  set(is_first TRUE)
  foreach(word IN LISTS ARG_COMMAND)
    if(is_first)
      string(APPEND after " --")
      if(TARGET "${word}")
        set(word "$<TARGET_FILE:${word}>")
      endif()
    endif()
    set(is_first FALSE)
    _crashtest_quote(after "${word}")
  endforeach()
  foreach(property IN LISTS ARG_PROPERTIES)
    _crashtest_quote(properties "${property}")
  endforeach()

  set(tool "$<TARGET_FILE:crashtest::cli>")
  file(READ ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/crashtest-discover.in script)
  string(CONFIGURE "${script}" script @ONLY)
  string(MD5 id "${script}")
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/crashtest-${id})
  get_property(has_configurations GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(has_configurations)
    file(GENERATE OUTPUT ${stem}-$<CONFIG>.cmake CONTENT "${script}")
    file(WRITE ${stem}.cmake "include(\"${stem}-\${CTEST_CONFIGURATION_TYPE}.cmake\")\n")
  else()
    file(GENERATE OUTPUT ${stem}.cmake CONTENT "${script}")
  endif()
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${stem}.cmake)
endfunction()

function(_crashtest_quote variable word)
  set(${variable} "${${variable}} [==[${word}]==]" PARENT_SCOPE)
endfunction()
