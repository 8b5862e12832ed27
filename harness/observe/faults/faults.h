/* Writes the stories of faults. The tracer and the recorder both report each step here. */
#ifndef CT_OBSERVE_FAULTS_FAULTS_H
#define CT_OBSERVE_FAULTS_FAULTS_H

#include "observe/session.h"

/* The stop's signal is about to be delivered. */
void ct_faults_taken(ct_stop *stop);

void ct_faults_ignored(ct_stop *stop);

/* The thread is on the first instruction of the handler. */
void ct_faults_entered(ct_stop *stop);

/* It has restored a signal frame, which ended at `return_sp`, and is where that led. A frame that
 * belongs to no fault that we follow is ignored. */
void ct_faults_resumed(ct_stop *stop, uintptr_t return_sp);

/* A subscriber has taken it off that place, and will judge a miscounted resume by itself. */
void ct_faults_take_back(ct_thread *thread);

/* Whether it is back on a faulting instruction, and has not yet got past it. */
bool ct_faults_is_retrying(const ct_thread *thread);

/* Notices the handlers that it has jumped out of. Only `is_exact` may cost a walk of its stack. */
void ct_faults_notice_jumps(ct_stop *stop, bool is_exact);

/* It asks to end its process. */
void ct_faults_exiting(ct_stop *stop, int status);

/* Its process has been killed. */
void ct_faults_killed(const ct_thread *thread, int signo);

/* Time has run out. */
void ct_faults_stuck(ct_stop *stop);

#endif
