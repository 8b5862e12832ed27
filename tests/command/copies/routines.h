/* Tables of copy routines and the verdicts that they must get. Each row is one test. */
#ifndef CT_TESTS_COMMAND_COPIES_ROUTINES_H
#define CT_TESTS_COMMAND_COPIES_ROUTINES_H

#include "support/command.h"

/* The options for a routine of tests/subjects/copies.c. */
#define COPY(symbol) ("--copy=" SUBJECTS "/libcopies.so:" symbol)
#define SWAP(symbol) ("--copy-swap=" SUBJECTS "/libcopies.so:" symbol)

typedef struct {
    const char *option;
    const char *name; /* of the case */
    const char *verdict;
    const char *pattern; /* for "REASON\nDETAIL" */
    const char *timeout; /* an option, or NULL for a long one */
} routine;

/* Skips the test if the case found memory short; otherwise asserts its verdict. Frees the run. */
void assert_only_case(process run, const char *name, const char *verdict, const char *pattern);

/* Returns the status for main. */
int run_routines(const routine *rows, size_t count);

#endif
