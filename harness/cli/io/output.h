/* Where a report goes. Each of these complains and returns false when it fails. */
#ifndef CT_CLI_IO_OUTPUT_H
#define CT_CLI_IO_OUTPUT_H

#include "base/text.h"

/* Checks before a run that its report can be written afterwards. */
bool ct_output_is_writable(const char *path);

/* Whether the path leads to where stdout goes, as /dev/stdout does. It never complains. */
bool ct_output_is_stdout(const char *path);

/* Writes to stdout if `path` is NULL. A regular file is replaced whole or not at all. */
bool ct_output_write(const char *path, const ct_text *text);

#endif
