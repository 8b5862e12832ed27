/* Tables of subjects and their verdicts. A row is one test for each way that it names. */
#ifndef CT_TESTS_VERDICTS_ROWS_H
#define CT_TESTS_VERDICTS_ROWS_H

#include <stddef.h>

enum {
    LIBRARY = 1 << 0,  /* the audit, with the set-up as --handler */
    PROGRAM = 1 << 1,  /* the audit of a program */
    INJECTED = 1 << 2, /* run --crash=null-write */
    PIPED = 1 << 3,    /* the same, when quiet, behind an older process that has no handler */
    RUN = 1 << 4,      /* run, of a program that crashes by itself */
    DEATH = 1 << 5,    /* ct_run, with the options as clauses */
    AUDITS = LIBRARY | PROGRAM,
    BODIES = RUN | DEATH,
    EVERY_WAY = AUDITS | INJECTED | BODIES,

    /* These change each of the row's ways. */
    RECORDED = 1 << 6,     /* the recorder is the observer */
    UNPRIVILEGED = 1 << 7, /* as an ordinary user; only for ways that run the program */
};

typedef struct {
    int ways;
    const char *setup;    /* a step from subjects/ */
    const char *body;     /* another; by default write_null, or idle where crashtest faults */
    const char *options;  /* with spaces between; by default a null write's case, or a death */
    const char *verdicts; /* those that are right, with | between; every case must have one */
    const char *pattern;  /* for the reason */
} row;

#define NO_PASS "fail|skip|error"

/* Returns the status for main. */
int run_rows(const row *rows, size_t count);

#define RUN_ROWS(rows) run_rows(rows, sizeof(rows) / sizeof *(rows))

#endif
