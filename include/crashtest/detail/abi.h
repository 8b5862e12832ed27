/* What the adapters tell the library. Nothing in this folder is for users.
 *
 * A clause carries one of these structs as its address and its size. They are compiled into users'
 * programs, so new members go at the end, and the library tells by the size which are there.
 *
 * The drop-in puts this before files that know nothing of crashtest, where ct_ may be taken. */
#ifndef CRASHTEST_DETAIL_ABI_H
#define CRASHTEST_DETAIL_ABI_H

#include <stddef.h>

/* The same numbers as in the public headers. */
enum {
    CRASHTEST_CLAUSE_TIMEOUT_MS = 14,
    CRASHTEST_CLAUSE_KEEP_HANDLERS = 16,
    CRASHTEST_CLAUSE_REEXEC = 20,
    CRASHTEST_CLAUSE_MATCHER = 21
};
enum { CRASHTEST_FAIL = 1, CRASHTEST_SKIP, CRASHTEST_ERROR };
enum { CRASHTEST_GUARD_SIZE = 64 };

/* How a re-executed program comes to an assertion. */
struct crashtest_reexec {
    /* Changes to its arguments. Each list ends with NULL. */
    const char *const *added;
    const char *const *dropped; /* options, each of which goes with its value */
    /* The assertion's place, or NULL if the adapter itself passes over all the others. */
    const char *file;
    size_t line;
};

/* A death test with GoogleTest's meaning. The child ended by itself, and the matcher names each
 * finding. A monotonic one matches stderr too. The adapter judges the rest. */
struct crashtest_matcher {
    int (*matches)(const void *context, const char *text, size_t size);
    const void *context;
    size_t flags;
};

enum {
    CRASHTEST_IS_MONOTONIC = 1, /* it has no effects, and more text cannot undo a match */
    CRASHTEST_ALLOWS_FINDINGS = 2,
    CRASHTEST_EXPECTS_EXIT = 4 /* so a fatal fault deserves a backtrace */
};

#endif
