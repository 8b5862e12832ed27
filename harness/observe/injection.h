/* How to make a fault happen in a program that was not built for it. */
#ifndef CT_OBSERVE_INJECTION_H
#define CT_OBSERVE_INJECTION_H

#include "crashers/catalogue.h"

#include <signal.h>
#include <stdbool.h>

typedef enum { CT_READY_QUIET, CT_READY_STDOUT, CT_READY_STDERR, CT_READY_SYMBOL } ct_ready_kind;

static inline const char *ct_ready_kind_name(ct_ready_kind kind) {
    static const char *const names[] = {"quiet", "stdout", "stderr", "symbol"};
    return names[kind];
}

typedef struct {
    ct_ready_kind kind;
    const char *text;   /* the regular expression or the function's name */
    const char *thread; /* the victim: "main", a name, or a number from 1; NULL for the ready one */
} ct_readiness;

typedef struct {
    ct_readiness ready;
    const ct_crasher *crasher; /* it has a stub */
    unsigned repeats;          /* how many more times it runs, if the program survives it */
    bool goes_on;              /* afterwards the thread is put back; otherwise the run ends */
    /* Planted on the crasher's signal at each exec. Any function in it is ct_planted_handler. */
    const struct sigaction *previous;
} ct_injection;

#endif
