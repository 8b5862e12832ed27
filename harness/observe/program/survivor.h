/* When to stop following a program that lives on after a fault of its own kind, or a signal. */
#ifndef CT_OBSERVE_PROGRAM_SURVIVOR_H
#define CT_OBSERVE_PROGRAM_SURVIVOR_H

#include "observe/program/program.h"

/* Part of a subscriber's state. It is all zeroes at first. */
typedef struct {
    pid_t process;    /* the one that was hit */
    bool is_in_doubt; /* its owner knows that the faulting thread has not gone on yet */
    int64_t next_tick;
    int64_t recovered_since;
    int64_t quiet_since;
    bool has_interrupted;
} ct_survivor;

/* As the stimulus goes in: the run is ready, and its time starts afresh. */
void ct_survivor_begin(ct_survivor *survivor, ct_session *session, pid_t process);

/* The subscriber passes on its ticks from then on. */
int64_t ct_survivor_on_tick(ct_survivor *survivor, const ct_program_plan *program,
                            ct_session *session, int64_t now);

#endif
