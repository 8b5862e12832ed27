/* Death tests for cmocka.
 *
 *     assert_crash(vm_divide(1, 0), ct_signal(SIGFPE), ct_code(FPE_INTDIV));
 *     assert_survives(vm_divide(1, 0), ct_keep_handlers(), ct_resumes());
 *
 * The statement runs in a child. A failure or an error fails the test at the caller's line, and a
 * skip skips it. */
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

#define CT_CMOCKA_RUN(source, statement, ...)                                                      \
    do {                                                                                           \
        const ct_clause ct_clauses[] = {__VA_ARGS__};                                              \
        ct_result *ct_ran = ct_body_begin(ct_clauses, sizeof ct_clauses / sizeof ct_clauses[0]);   \
        if (!ct_ran)                                                                               \
            CT_BODY(statement)                                                                     \
        ct_cmocka_report(ct_ran, source, __FILE__, __LINE__);                                      \
    } while (0)

static inline void ct_cmocka_report(ct_result *result, const char *source, const char *file,
                                    int line) {
    /* cmocka leaves by longjmp, so the message cannot be on the heap. It prints no more than 1 KiB,
     * and the caller's line comes last. */
    static const char rest[] = "\n... the whole explanation is on stderr";
    enum { ct_room = 600 };
    char message[ct_room + sizeof rest];
    const ct_verdict verdict = ct_result_verdict(result);
    const char *const kind = verdict == CT_ERROR ? "error: " : "";
    const char *const reason = ct_result_reason(result);
    const int size = snprintf(message, ct_room, "%.200s\n%s%s", source, kind, reason);
    if (verdict == CT_SKIP) {
        fprintf(stderr, "%s:%d: skipped: %s\n", file, line, reason);
    } else if (verdict != CT_PASS && size >= ct_room) {
        fprintf(stderr, "%s:%d: %s\n%s%s\n", file, line, source, kind, reason);
        char *last_line = strrchr(message, '\n');
        memcpy(last_line == strchr(message, '\n') ? message + ct_room - 1 : last_line, rest,
               sizeof rest);
    }
    ct_result_free(result);
    if (verdict == CT_SKIP)
        _skip(file, line);
    /* Unlike fail_msg, this puts the message into cmocka's XML, TAP and subunit reports too. */
    _assert_true(verdict == CT_PASS, message, file, line);
}

#endif
