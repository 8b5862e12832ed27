/* crashtest: crash on purpose in a child process, and prove what happened next.
 *
 * The library installs no handler in the calling process (the host), never prints or exits there,
 * reaps only its own children, and may be called from several threads. */
#ifndef CT_CRASHTEST_H
#define CT_CRASHTEST_H

#include <crashtest/attributes.h>
#include <crashtest/clauses.h>
#include <crashtest/markers.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

typedef enum {
    CT_PASS,  /* every clause was observed to hold */
    CT_FAIL,  /* the child did something else */
    CT_SKIP,  /* this machine or build cannot show it */
    CT_ERROR, /* the test could not be made, as when its clauses contradict each other */
} ct_verdict;

typedef struct ct_result ct_result;

/* Calls body(arg) in a forked child and judges it by the clauses. When it returns, the child and
 * all that the child started are gone. It never returns NULL. */
ct_result *ct_run(void (*body)(void *), void *arg, const ct_clause *clauses, size_t count);

/* Frees a result and every string that came from it. NULL is allowed. */
void ct_result_free(ct_result *result);

ct_verdict ct_result_verdict(const ct_result *result);

/* The first line says why. After a failure or an error, further lines hold the end of stderr, the
 * timeline and the backtrace. It is valid UTF-8 with no control codes but tab and line feed. */
const char *ct_result_reason(const ct_result *result);

/* The same in about ten lines, as the adapters show it. With CRASHTEST_VERBOSE=1 it is in full. */
const char *ct_result_brief(const ct_result *result);

/* The fault that the clauses were judged on. With none, the signal is 0, and so are the rest. */
int ct_result_signal(const ct_result *result);
int ct_result_code(const ct_result *result);
void *ct_result_address(const ct_result *result);
void *ct_result_pc(const ct_result *result);

/* Where that fault happened; after a call through a bad pointer, where the call was. They give NULL
 * or 0 for what the binary's symbols do not tell. The first call reads those symbols. */
const char *ct_result_function(const ct_result *result);
const char *ct_result_file(const ct_result *result);
int ct_result_line(const ct_result *result);

/* The signal that killed the child, or 0. */
int ct_result_killed_by(const ct_result *result);

/* The status that the child exited with, or -1. A body that returns has not exited. */
int ct_result_exit_status(const ct_result *result);

/* The captured output, never NULL. A NUL follows it, and it may hold others. Past 1 MiB, only the
 * first and the last 512 KiB are kept, with a NUL between them. */
const char *ct_result_stdout(const ct_result *result);
size_t ct_result_stdout_size(const ct_result *result);
const char *ct_result_stderr(const ct_result *result);
size_t ct_result_stderr_size(const ct_result *result);

/* The sanitizers' distinct findings, in order. Each gives NULL for an index past the last. */
const char *ct_result_finding_tool(const ct_result *result, size_t index);
const char *ct_result_finding_kind(const ct_result *result, size_t index);
const char *ct_result_finding_location(const ct_result *result, size_t index);

/* The rest of this file is not for direct use in a test. It serves the adapters, which are the
 * headers that give a test framework its macros. An adapter of your own may use ct_body_begin,
 * ct_body_escape and CT_BODY, and nothing else from here on. Its macro runs a statement so:
 *
 *     ct_result *result = ct_body_begin(clauses, count);
 *     if (!result)
 *         CT_BODY(statement)
 *
 * ct_body_begin returns twice, like fork: NULL in the child, and the result in the parent. In a
 * program that ct_reexec() has started, it returns a result at once for each earlier statement.
 * That result holds only the verdict that the host got. */
ct_result *ct_body_begin(const ct_clause *clauses, size_t count);

/* In the child: ends it, and fails the run with `how` as the reason. */
__attribute__((noreturn)) void ct_body_escape(const char *how);

/* Not for direct use: the parts of CT_BODY. ct_body_end does not return, but is not declared so,
 * or the compiler would drop the caller's pointers, and LeakSanitizer would report their blocks. */
int ct_body_guard(void *stack_space);
void ct_body_end(void);
__attribute__((noreturn)) void ct_body_threw(void);

#pragma GCC visibility pop

/* Not for direct use, and nor are the CT_BODY_ macros below. */
static inline void ct_body_left(const int *guard) {
    (void)guard;
    ct_body_escape("the statement was left by return, break, continue or goto");
}

#if defined(__cplusplus) && defined(__EXCEPTIONS)
#define CT_BODY_TRY try
#define CT_BODY_CATCH                                                                              \
    catch (...) {                                                                                  \
        ct_body_threw();                                                                           \
    }
#else
#define CT_BODY_TRY
#define CT_BODY_CATCH
#endif

#define CT_BODY_GUARD_SIZE 64

/* For adapters, in the child: runs the statement, and then ends the child. */
#define CT_BODY(...)                                                                               \
    {                                                                                              \
        const int ct_guard __attribute__((cleanup(ct_body_left), unused)) =                        \
            ct_body_guard(__builtin_alloca(CT_BODY_GUARD_SIZE));                                   \
        CT_BODY_TRY {                                                                              \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        CT_BODY_CATCH                                                                              \
        ct_body_end();                                                                             \
    }

#if defined(__GNUC__) && !defined(__clang__)
/* Not for direct use, and never called. With --coverage, gcc turns this call into one that links in
 * __gcov_dump and __gcov_reset, which the library needs to keep a child's coverage. */
__attribute__((used, no_profile_instrument_function, cold)) static void
ct_link_coverage(const char *path, char *const *arguments) {
    __builtin_execv(path, arguments);
}
#endif

#ifdef __cplusplus
}
#endif

#endif
