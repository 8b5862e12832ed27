/* Changing a stopped program: a page of crashers' stubs, and a planted action. Each change is
 * disclosed as CT_EVENT_CHANGE. */
#ifndef CT_OBSERVE_PROGRAM_STUBS_H
#define CT_OBSERVE_PROGRAM_STUBS_H

#include "base/text.h"
#include "observe/subscriber.h"

void ct_disclose(ct_stop *stop, const char *format, ...) CT_PRINTF(2);

/* Returns where ct_stubs_start is in the program; or 0, having failed the session. */
uintptr_t ct_stubs_map(ct_stop *stop);

/* Once the injector has mapped them: where a stub is, as a function that returns. */
uintptr_t ct_stubs_locate(const ct_stop *stop, const char *stub);

#define CT_NEVER_RAISED                                                                            \
    "the fault never went in: the program may not make the system calls that it needs, or this "   \
    "machine does not raise it"

/* Gives a stack that has no limit the usual one, so that it can overflow. */
void ct_limit_stack(ct_stop *stop);

/* Just after an exec, before any of the program's own code has run. */
void ct_stubs_plant(ct_stop *stop, int signo, const struct sigaction *previous);

/* Whether the program has a handler for the signal, other than a planted one; or with 0, for any.
 */
bool ct_has_own_handler(ct_stop *stop, int signo);

#endif
