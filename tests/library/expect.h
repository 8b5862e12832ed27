/* Runs a body, and asserts its verdict and its reason. */
#ifndef CT_TESTS_LIBRARY_EXPECT_H
#define CT_TESTS_LIBRARY_EXPECT_H

#include "support/match.h"
#include "support/processor.h"
#include "support/wrappers.h"

#include <crashtest/cmocka.h>

#include <stdbool.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* The last two arguments of ct_run. */
#define CLAUSES(...) (const ct_clause[]){__VA_ARGS__}, COUNT(((const ct_clause[]){__VA_ARGS__}))
#define run(body, ...) ct_run(body, NULL, CLAUSES(__VA_ARGS__))

#define expect(verdict, pattern, ...)                                                              \
    check_result(run(__VA_ARGS__), verdict, pattern, __FILE__, __LINE__)
#define expect_pass(...) expect(CT_PASS, "", __VA_ARGS__)
#define expect_fail(...) expect(CT_FAIL, __VA_ARGS__)
#define expect_error(...) expect(CT_ERROR, __VA_ARGS__)

/* For what only the tracer can see: the recorder has to skip. */
#define expect_traced(verdict, pattern, ...)                                                       \
    expect(is_recorded ? CT_SKIP : (verdict),                                                      \
           is_recorded ? "recorder|needs the tracer" : (pattern), __VA_ARGS__)

/* The recorder does not see past a sanitizer's wrapper of a handler, and has to skip. */
#define expect_if_unwrapped(...) IF_WRAPPED(expect_traced, expect)(__VA_ARGS__)

/* Frees the result. */
#define assert_result(result, verdict, pattern)                                                    \
    check_result(result, verdict, pattern, __FILE__, __LINE__)
void check_result(ct_result *result, ct_verdict verdict, const char *pattern, const char *file,
                  int line);

/* On a busy machine a short limit may run out during the set-up, which makes it an error. */
#define expect_timeout(result) check_timeout(result, __FILE__, __LINE__)
void check_timeout(ct_result *result, const char *file, int line);

/* Whether the recorder should be the observer in this process. */
extern bool is_recorded;

size_t count_descriptors(void);

/* Zombies count. */
bool has_children(void);

#endif
