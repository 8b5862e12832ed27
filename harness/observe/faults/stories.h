/* Keeps the stories of a run within bounds: a VM may take millions of harmless faults. */
#ifndef CT_OBSERVE_FAULTS_STORIES_H
#define CT_OBSERVE_FAULTS_STORIES_H

#include "observe/session.h"

/* These two return NULL, having failed the session, when memory runs out. */
ct_story *ct_stories_begin(const ct_stop *stop, ct_story model, uintptr_t pc);
ct_fault *ct_stories_add_fault(ct_session *session, ct_story *story, ct_fault fault);

#endif
