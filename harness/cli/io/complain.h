#ifndef CT_CLI_IO_COMPLAIN_H
#define CT_CLI_IO_COMPLAIN_H

#include "base/text.h"

/* Prints "crashtest: ..." on stderr, safe for a terminal. Returns false, for `return ct_complain`.
 */
bool ct_complain(const char *format, ...) CT_PRINTF(1);

#endif
