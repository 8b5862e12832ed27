/* A user's test program, which the tests one folder up build under each sanitizer. */
#ifndef CT_TESTS_SANITIZERS_HOST_H
#define CT_TESTS_SANITIZERS_HOST_H

#include "support/match.h"
#include "support/processor.h"

#include <crashtest/cmocka.h>

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* What this program was built with, by its compiler's flags and not by the library's opinion. */
typedef struct {
    bool asan, lsan, msan, tsan, ubsan;
    bool ubsan_traps, ubsan_recovers;
    bool is_recorded;
    const char *path; /* of the program */
    const char *flags;
} build_facts;

extern build_facts build;

/* expect(verdict, pattern of the reason, statement, clause...). The result stays in `latest`.
 * Under emulation, one leak check can outlast the default timeout. */
#define expect(verdict, pattern, statement, ...)                                                   \
    do {                                                                                           \
        const ct_clause clauses[] = {__VA_ARGS__, ct_timeout_ms(120000)};                          \
        ct_result *result = ct_body_begin(clauses, sizeof clauses / sizeof clauses[0]);            \
        if (!result)                                                                               \
            CT_BODY(statement)                                                                     \
        check_result(result, verdict, pattern, __FILE__, __LINE__);                                \
    } while (0)

#define passes(...) expect(CT_PASS, "", __VA_ARGS__)

extern ct_result *latest;
void check_result(ct_result *result, ct_verdict verdict, const char *pattern, const char *file,
                  int line);

void skip_unless(bool condition);

/* Executes this program again, to do what `word` says, or nothing for NULL. */
void execute_self(const char *word);

/* Each runs a group of tests, and returns how many failed. */
int test_clean(void);
int test_findings(void);
int test_leaks(void);
int test_locations(void);

#endif
