/* Finds out whether a sanitizer could have reported where nobody reads. */
#ifndef CT_OBSERVE_SANITIZERS_BLIND_SPOTS_H
#define CT_OBSERVE_SANITIZERS_BLIND_SPOTS_H

#include "observe/session.h"

/* Looks while a process is stopped at a fault, an exit or an exec. */
ct_subscriber ct_blind_spot_finder(void);

/* At the end. Returns why findings may have been missed, or NULL. */
const char *ct_blind_spot(const ct_session *session);

#endif
