/* The names of this processor's system calls, and of their errors. */
#ifndef CT_INSPECT_SYSCALLS_H
#define CT_INSPECT_SYSCALLS_H

#include "inspect/signals.h"

enum { CT_HIGHEST_ERRNO = 511 }; /* the next ones never leave the kernel */

/* "openat", or "system call 999". */
ct_name ct_syscall_name(long number);

/* "ENOSPC", or "error 200". */
ct_name ct_errno_name(int error);

/* Reads the first `size` bytes as "openat", "SYS_openat" or "257". Returns -1 for anything else. */
long ct_syscall_parse(const char *text, size_t size);

/* Reads "ENOSPC", "enospc" or "28". Returns 0 for anything else. */
int ct_errno_parse(const char *text);

#endif
