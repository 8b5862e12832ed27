/* Death tests for cmocka.
 *
 *     assert_crash(vm_divide(1, 0), ct_signal(SIGFPE), ct_code(FPE_INTDIV));
 *     assert_survives(vm_divide(1, 0), ct_keep_handlers(), ct_resumes());
 *
 * The statement runs in a child. A failure or an error fails the test at the caller's line. After a
 * skip the test goes on, and unless it then fails, it counts as skipped. */
#ifndef CT_CMOCKA_H
#define CT_CMOCKA_H

#include <crashtest/crashtest.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif
#include <cmocka.h>
#ifdef __cplusplus
}
#endif

/* assert_crash(statement, clause...) adds ct_dies(); assert_survives adds ct_returns(). */
#define assert_crash(...) CT_CMOCKA_RUN(#__VA_ARGS__, __VA_ARGS__, ct_dies())
#define assert_survives(...) CT_CMOCKA_RUN(#__VA_ARGS__, __VA_ARGS__, ct_returns())

/* Not for direct use: the rest of this file serves the macros above, and may change. */

#define CT_CMOCKA_RUN(source, statement, ...)                                                      \
    do {                                                                                           \
        const ct_clause ct_clauses[] = {__VA_ARGS__};                                              \
        ct_result *ct_ran = ct_body_begin(ct_clauses, sizeof ct_clauses / sizeof ct_clauses[0]);   \
        if (!ct_ran)                                                                               \
            CT_BODY(statement)                                                                     \
        ct_cmocka_report(ct_ran, source, __FILE__, __LINE__);                                      \
    } while (0)

#ifdef __cplusplus
#define CT_CMOCKA_CAST(type, value) static_cast<type>(value)
#else
#define CT_CMOCKA_CAST(type, value) ((type)(value))
#endif

/* The current test's latest skip. All files of the program share it. */
typedef struct {
    const char *file;
    int line;
} ct_cmocka_place;
extern ct_cmocka_place ct_cmocka_skip;
__attribute__((weak, visibility("default"))) ct_cmocka_place ct_cmocka_skip;

static inline void ct_cmocka_report(ct_result *result, const char *source, const char *file,
                                    int line) {
    /* cmocka leaves by longjmp, so the message cannot be on the heap. It prints no more than 1 KiB,
     * and the caller's line comes last. */
    char message[1024];
    const size_t room = sizeof message - 64 - (strlen(file) < 300 ? strlen(file) : 300);
    const ct_verdict verdict = ct_result_verdict(result);
    const char *const brief = ct_result_brief(result);
    const size_t head = CT_CMOCKA_CAST(size_t, snprintf(message, room, "%.200s\n%s", source,
                                                        verdict == CT_ERROR ? "error: " : ""));
    size_t size = strlen(brief) < room - head ? strlen(brief) : room - head - 1;
    const char *last_line = brief + size;
    while (brief[size] && last_line > brief && *last_line != '\n')
        last_line--;
    size = last_line > brief ? CT_CMOCKA_CAST(size_t, last_line - brief) : size;
    memcpy(message + head, brief, size);
    message[head + size] = '\0';
    if (verdict == CT_SKIP) {
        fprintf(stderr, "%s:%d: skipped: %s\n", file, line, brief);
        ct_cmocka_skip.file = file;
        ct_cmocka_skip.line = line;
    } else if (verdict != CT_PASS && brief[size]) {
        fprintf(stderr, "%s:%d: the rest of what cmocka reports: %s\n", file, line, brief + size);
    }
    ct_result_free(result);
    /* Unlike fail_msg, this puts the message into cmocka's XML, TAP and subunit reports too. */
    _assert_true(verdict == CT_PASS || verdict == CT_SKIP, message, file, line);
}

/* cmocka can skip a test only by leaving it, so each is wrapped, to be skipped at its end. To
 * cmocka a test's state is one of these, and the group's state is NULL. */
typedef struct {
    const struct CMUnitTest *test;
    void *state;
} ct_cmocka_test;

typedef struct {
    CMFixtureFunction setup, teardown;
    void *state;
    ct_cmocka_test *tests;
    size_t count;
} ct_cmocka_group;

static inline ct_cmocka_group **ct_cmocka_current_group(void) {
    static ct_cmocka_group *group;
    return &group;
}

static inline int ct_cmocka_group_setup(void **unused) {
    ct_cmocka_group *group = *ct_cmocka_current_group();
    const int status = group->setup(&group->state);
    for (size_t i = 0; group->state && i < group->count; i++)
        group->tests[i].state = group->state;
    return (void)unused, status;
}

static inline int ct_cmocka_group_teardown(void **unused) {
    return (void)unused,
           (*ct_cmocka_current_group())->teardown(&(*ct_cmocka_current_group())->state);
}

static inline int ct_cmocka_setup(void **state) {
    ct_cmocka_test *wrapped = CT_CMOCKA_CAST(ct_cmocka_test *, *state);
    ct_cmocka_skip.file = NULL;
    return wrapped->test->setup_func(&wrapped->state);
}

static inline int ct_cmocka_teardown(void **state) {
    ct_cmocka_test *wrapped = CT_CMOCKA_CAST(ct_cmocka_test *, *state);
    return wrapped->test->teardown_func(&wrapped->state);
}

static inline void ct_cmocka_test_body(void **state) {
    ct_cmocka_test *wrapped = CT_CMOCKA_CAST(ct_cmocka_test *, *state);
    if (!wrapped->test->setup_func)
        ct_cmocka_skip.file = NULL;
    wrapped->test->test_func(&wrapped->state);
    if (ct_cmocka_skip.file)
        _skip(ct_cmocka_skip.file, ct_cmocka_skip.line);
}

static inline int ct_cmocka_run_group(const char *name, const struct CMUnitTest *tests,
                                      size_t count, CMFixtureFunction setup,
                                      CMFixtureFunction teardown) {
    struct CMUnitTest *copies =
        CT_CMOCKA_CAST(struct CMUnitTest *, __builtin_alloca(count * sizeof *copies));
    ct_cmocka_test *wrapped =
        CT_CMOCKA_CAST(ct_cmocka_test *, __builtin_alloca(count * sizeof *wrapped));
    ct_cmocka_group group = {setup, teardown, NULL, wrapped, count};
    for (size_t i = 0; i < count; i++) {
        wrapped[i].test = &tests[i];
        wrapped[i].state = tests[i].initial_state;
        copies[i] = tests[i];
        copies[i].test_func = tests[i].test_func ? ct_cmocka_test_body : NULL;
        copies[i].setup_func = tests[i].setup_func ? ct_cmocka_setup : NULL;
        copies[i].teardown_func = tests[i].teardown_func ? ct_cmocka_teardown : NULL;
        copies[i].initial_state = &wrapped[i];
    }
    ct_cmocka_group *outer = *ct_cmocka_current_group();
    *ct_cmocka_current_group() = &group;
    const int failures =
        _cmocka_run_group_tests(name, copies, count, setup ? ct_cmocka_group_setup : NULL,
                                teardown ? ct_cmocka_group_teardown : NULL);
    *ct_cmocka_current_group() = outer;
    return failures;
}

/* cmocka's macros that run a group expand to this name. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
#define _cmocka_run_group_tests ct_cmocka_run_group

#endif
