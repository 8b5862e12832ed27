# Makes crashtest's hidden names in OBJECT local. --localize-hidden would take the compiler's too,
# which must stay global for a program to get one copy of each.
execute_process(COMMAND ${READELF} --syms --wide ${OBJECT}
  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " HIDDEN +[0-9]+ ct_[^\n]+" options "${symbols}")
list(TRANSFORM options REPLACE ".* " "--localize-symbol=")
execute_process(COMMAND ${OBJCOPY} ${options} ${OBJECT} COMMAND_ERROR_IS_FATAL ANY)
