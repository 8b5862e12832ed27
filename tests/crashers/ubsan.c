/* Shows that CT_NO_SANITIZE is what keeps UBSan out of the plain-C crashers. This file is linked
 * once to crashers that have the attribute, and once to the same source without it. */
#include "oracle.h"
#include "testing.h"

#include <crashtest/crashers.h>

#include <signal.h>
#include <string.h>

static void check(void (*crash)(void), int signo, const char *report) {
    ct_oracle_record seen = ct_oracle_run((ct_oracle_plan){.crash = crash});
    if (HAS_ATTRIBUTE) {
        assert_string_equal(seen.output, "");
        assert_int_equal(seen.last.signo, signo);
    } else {
        assert_non_null(strstr(seen.output, report));
    }
}

#if defined(__x86_64__)
static void int_div(void **state) {
    (void)state;
    check(ct_crash_int_div, SIGFPE, "runtime error: division by zero");
}

static void int_overflow(void **state) {
    (void)state;
    check(ct_crash_int_overflow, SIGFPE, "runtime error: division of -2147483648 by -1");
}

static void float_div(void **state) {
    (void)state;
    check(ct_crash_float_div, SIGFPE, "runtime error: division by zero");
}
#endif

static void null_read(void **state) {
    (void)state;
    check(ct_crash_null_read, SIGSEGV, "runtime error: load of null pointer");
}

static void null_write(void **state) {
    (void)state;
    check(ct_crash_null_write, SIGSEGV, "runtime error: store to null pointer");
}

int main(void) {
    const struct CMUnitTest tests[] = {
#if defined(__x86_64__)
        cmocka_unit_test(int_div),
        cmocka_unit_test(int_overflow),
        cmocka_unit_test(float_div),
#endif
        cmocka_unit_test(null_read),
        cmocka_unit_test(null_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
