/* Which functions of the C and C++ runtime a signal handler may call. */
#ifndef CT_CHECKS_SIGNALS_PROMISED_H
#define CT_CHECKS_SIGNALS_PROMISED_H

#include <stdbool.h>

/* `symbol` is as a caller imports it, without its version. */
bool ct_is_safe_in_handler(const char *symbol);

#endif
