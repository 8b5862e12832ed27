/* Tells a deliberate resume from a wild one. */
#ifndef CT_OBSERVE_FAULTS_OUTCOME_H
#define CT_OBSERVE_FAULTS_OUTCOME_H

#include "observe/session.h"

/* The thread is where the fault's handler returned to. It may decode the fault's instruction. */
ct_fault_outcome ct_outcome_of_resume(const ct_stop *stop, ct_fault *fault);

#endif
