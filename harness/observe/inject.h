/* Changing a stopped program: a page of stubs, a planted action, and a thread sent into a stub.
 * Each change is disclosed as CT_EVENT_CHANGE. */
#ifndef CT_OBSERVE_INJECT_H
#define CT_OBSERVE_INJECT_H

#include "observe/session.h"

void ct_inject_disclose(ct_stop *stop, const char *format, ...) CT_PRINTF(2);

/* Just after an exec, before any of the program's own code has run. */
void ct_inject_previous_action(ct_stop *stop);

/* Sends the victim into the crasher's stub. */
void ct_inject(ct_stop *stop, ct_thread *victim);

/* If the signal is the injected fault, and not one of the program's own, the run is now ready. */
void ct_inject_on_signal(ct_stop *stop, const siginfo_t *info);

void ct_inject_on_stub_done(ct_stop *stop, ct_thread *thread);

#endif
