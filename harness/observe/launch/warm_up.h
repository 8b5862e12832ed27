/* A fork keeps no page of code mapped. While the new child waits for a processor, its parent has
 * nothing to do, and so takes the page faults of the child's first steps for it. */
#ifndef CT_OBSERVE_LAUNCH_WARM_UP_H
#define CT_OBSERVE_LAUNCH_WARM_UP_H

#include "observe/session.h"

void ct_warm_up_child(const ct_session *session);

#endif
