/* The C library's functions that are known to be unsafe in a signal handler. */
#ifndef CT_CHECKS_UNSAFE_H
#define CT_CHECKS_UNSAFE_H

#include <stddef.h>

extern const char *const ct_unsafe_functions[];
extern const size_t ct_unsafe_function_count;

#endif
