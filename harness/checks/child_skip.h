/* How a check's child stops when the system refuses it something. */
#ifndef CT_CHECKS_CHILD_SKIP_H
#define CT_CHECKS_CHILD_SKIP_H

#include "crashers/catalogue.h"
#include "crashers/crasher.h"
#include "observe/child/child.h"

/* Escapes with the cause. If the errno value is a shortage, the case ends in error. */
static inline _Noreturn void ct_child_skip(const char *what, int error) {
    ct_note_obstacle(what, error);
    ct_child_escape(ct_crash_note_sink->obstacle);
}

#endif
