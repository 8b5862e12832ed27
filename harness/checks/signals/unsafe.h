/* The functions of the C and C++ runtime that a signal handler must not call. */
#ifndef CT_CHECKS_SIGNALS_UNSAFE_H
#define CT_CHECKS_SIGNALS_UNSAFE_H

#include "observe/subscribers/watch.h"
#include "run/trial.h"

/* Adds those that the stopped thread's process can reach. */
void ct_watch_unsafe_functions(ct_watch *watch, const ct_subject_type *type, ct_stop *stop);

#endif
