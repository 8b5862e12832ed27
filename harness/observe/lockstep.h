/* Runs two threads through their handlers an instruction at a time, turn about. A race in a handler
 * then shows on every run, on any number of processors, and not once in a thousand. */
#ifndef CT_OBSERVE_LOCKSTEP_H
#define CT_OBSERVE_LOCKSTEP_H

#include "observe/stop.h"
#include "observe/threads.h"

typedef struct {
    pid_t thread;
    int steps; /* the first begins below zero, by its head start */
    uintptr_t pc;
    uintptr_t depth; /* of its stack, since the handler was entered */
    bool is_held;
    bool is_done;
    bool is_in_syscall; /* it may be waiting for the other, who is then not kept waiting */
    int signo;          /* to deliver when it is released */
} ct_lockstep_runner;

typedef struct {
    ct_lockstep_runner runners[2]; /* the main thread is the first, whichever faults first */
    bool is_level;
    bool second_follows; /* the first has just left an instruction that both were on */
} ct_lockstep;

/* In place of resuming a thread. Returns false if it is not one of the two. */
bool ct_lockstep_resume(ct_stop *stop, ct_thread *thread, int signo, bool is_entering_syscall);

bool ct_lockstep_has(const ct_lockstep *lockstep, pid_t thread);
bool ct_lockstep_holds(const ct_lockstep *lockstep, pid_t thread);

#endif
