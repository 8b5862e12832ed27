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
    /* cmocka leaves by longjmp, so the message cannot be on the heap. */
    char message[16384] = "";
    ct_verdict verdict = ct_result_verdict(result);
    if (verdict != CT_PASS) {
        strncat(message, source, 512);
        strncat(message, verdict == CT_ERROR ? "\nerror: " : "\n", 16);
        strncat(message, ct_result_reason(result), sizeof message - 1024);
    }
    ct_result_free(result);
    if (verdict == CT_SKIP) {
        print_message("%s:%d: skipped: %s\n", file, line, strchr(message, '\n') + 1);
        _skip(file, line);
    }
    /* Unlike fail_msg, this puts the message into cmocka's XML, TAP and subunit reports too. */
    _assert_true(verdict == CT_PASS, message, file, line);
}

#endif
