/* The last of an observation: what the pipes and the mailbox hold once the child is gone. */
#ifndef CT_OBSERVE_LAUNCH_COLLECT_H
#define CT_OBSERVE_LAUNCH_COLLECT_H

#include "observe/session.h"

void ct_session_collect(ct_session *session);

#endif
