/* The subscribers that run a program: one knows when its whole tree of processes is done, and one
 * makes a fault happen in it, though it was not built for that. */
#ifndef CT_OBSERVE_PROGRAM_PROGRAM_H
#define CT_OBSERVE_PROGRAM_PROGRAM_H

#include "observe/program/readiness.h"

typedef struct ct_program_plan {
    ct_readiness ready;
    const ct_crasher
        *crasher;     /* it has a stub; or NULL, for a program that is to crash by itself */
    unsigned repeats; /* how many more times it runs, if the program survives it */
    int signo;        /* the one that facts.has_handler is about, or 0 for any */
    /* Planted at each exec, on `signo` or else on every fault signal. Any function in it is
     * ct_planted_handler. */
    const struct sigaction *previous;
    /* With no crasher: a clean exit of the child does not end the run while others go on. */
    bool awaits_crash;
    /* If it is not NULL, a thread that survives the fault is put back, and this is asked now and
     * then whether the program need run on. Otherwise the run ends there. */
    bool (*has_shown_enough)(void *context);
    void *context;
    ct_subscriber (*injector)(const struct ct_program_plan *program); /* NULL for ct_injector */
    const char *function;                                             /* for ct_function_injector */
} ct_program_plan;

ct_subscriber ct_program_lifetime(const ct_program_plan *program);

/* With it, the child does not say that it is ready: the run is, as the fault goes in. */
ct_subscriber ct_injector(const ct_program_plan *program);

/* In its place: the fault happens in the plan's function; or only the crasher's signal is sent. */
ct_subscriber ct_function_injector(const ct_program_plan *program);
ct_subscriber ct_signal_sender(const ct_program_plan *program);

#endif
