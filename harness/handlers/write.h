/* Writing from a signal handler. */
#ifndef CT_HANDLERS_WRITE_H
#define CT_HANDLERS_WRITE_H

#include <stddef.h>

/* Writes all the bytes, and waits for room if need be. A failure raises no signal. It is
 * async-signal-safe and no cancellation point, but changes errno. Returns 0 or an errno value. */
int ct_write_whole(int descriptor, const char *bytes, size_t size);

#endif
