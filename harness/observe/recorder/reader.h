/* The parent's half of the recorder: it turns what the child posts into stories. */
#ifndef CT_OBSERVE_RECORDER_READER_H
#define CT_OBSERVE_RECORDER_READER_H

#include "observe/recorder/altstack.h"
#include "observe/session.h"

/* Follows the child, which has a subreaper, until the session is over. */
void ct_recorder_run(ct_session *session, const ct_lent_stack *lent_stack);

#endif
