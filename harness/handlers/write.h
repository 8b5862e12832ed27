/* Writing from a signal handler. */
#ifndef CT_HANDLERS_WRITE_H
#define CT_HANDLERS_WRITE_H

#include <stdbool.h>
#include <stddef.h>

/* Writes all the bytes, and waits for room if need be. A failure raises no signal. It is
 * async-signal-safe and no cancellation point, but changes errno. */
bool ct_write_whole(int descriptor, const char *bytes, size_t size);

#endif
