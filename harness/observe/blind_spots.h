/* Finds out whether a sanitizer could have reported where nobody reads. */
#ifndef CT_OBSERVE_BLIND_SPOTS_H
#define CT_OBSERVE_BLIND_SPOTS_H

#include "observe/session.h"

/* While a process is stopped at a fault or an exit, after its output has been read. */
void ct_blind_spots_look(ct_session *session, pid_t process);

/* While a process is stopped at an exec. */
void ct_blind_spots_on_exec(ct_session *session, pid_t process);

/* At the end. Returns why findings may have been missed, or NULL. */
const char *ct_blind_spot(const ct_session *session);

#endif
