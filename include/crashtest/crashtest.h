/* crashtest: crash on purpose in a child process, and prove what happened next. */
#ifndef CT_CRASHTEST_H
#define CT_CRASHTEST_H

#include <crashtest/attributes.h>

typedef enum {
    CT_PASS,  /* every clause was observed to hold */
    CT_FAIL,  /* the subject did something else */
    CT_SKIP,  /* this machine, build or subject cannot show it */
    CT_ERROR, /* the check never got to its crash */
} ct_verdict;

#endif
