/* Tables of subjects and the verdicts that they must get. Each row is one test. */
#ifndef CT_TESTS_COMMAND_EXPECTATION_H
#define CT_TESTS_COMMAND_EXPECTATION_H

#include "support/processor.h"
#include "support/wrappers.h"

#include <stddef.h>

typedef struct {
    const char *subject; /* "FILE:FUNCTION", for tests/subjects/FILE.c */
    const char *cases;   /* a glob; every case that it matches must agree */
    const char *verdict;
    const char *pattern; /* for "REASON\nDETAIL" */
} expectation;

/* A subject with "hangs" in its name, or that is to time out, is given a short timeout. With a
 * `host`, the subject is that program, which loads the library. Returns the status for main. */
int run_expectations(const char *host, const expectation *rows, size_t count);

#define RUN_EXPECTATIONS_IN(host, rows) run_expectations(host, rows, sizeof(rows) / sizeof *(rows))
#define RUN_EXPECTATIONS(rows) RUN_EXPECTATIONS_IN(NULL, rows)

#endif
