/* Getting a subject's handlers into a child. */
#ifndef CT_CHECKS_SUBJECT_H
#define CT_CHECKS_SUBJECT_H

#include "checks/case.h"

typedef void (*ct_installer)(void);

/* In a child: loads the subject, and returns the function that installs its handlers. If it
 * cannot, it ends the child with the loader's message. */
ct_installer ct_subject_load(const ct_subject *subject);

/* Tries that in a child. Returns false, with the loader's message, if it is refused. */
bool ct_subject_is_loadable(const ct_subject *subject, int timeout_ms, ct_text *message);

#endif
