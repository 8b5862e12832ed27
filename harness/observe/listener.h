/* The parent's half of the recorder: it turns what the child posts into events. */
#ifndef CT_OBSERVE_LISTENER_H
#define CT_OBSERVE_LISTENER_H

#include "observe/session.h"

/* Follows the child, which has a keeper, until the session is over. */
void ct_listener_run(ct_session *session);

#endif
