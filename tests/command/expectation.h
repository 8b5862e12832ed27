/* Tables of subjects and the verdicts that they must get. Each row is one test. */
#ifndef CT_TESTS_COMMAND_EXPECTATION_H
#define CT_TESTS_COMMAND_EXPECTATION_H

#include <stddef.h>

typedef struct {
    const char *subject; /* "FILE:FUNCTION", for tests/subjects/FILE.c */
    const char *cases;   /* a glob; every case that it matches must agree */
    const char *verdict;
    const char *pattern; /* for "REASON\nDETAIL" */
} expectation;

/* A subject with "hangs" in its name is given a short timeout. Returns the status for main. */
int run_expectations(const expectation *rows, size_t count);

#define RUN_EXPECTATIONS(rows) run_expectations(rows, sizeof(rows) / sizeof *(rows))

#endif
