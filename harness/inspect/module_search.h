/* Looks for a string in the code and data of a process's executable and libraries. */
#ifndef CT_INSPECT_MODULE_SEARCH_H
#define CT_INSPECT_MODULE_SEARCH_H

#include <stdbool.h>
#include <sys/types.h>

/* Files that lack it are remembered, so every call must be for the same string. */
bool ct_modules_hold(pid_t thread, const char *string);

#endif
