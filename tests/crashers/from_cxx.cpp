/* The public crasher headers compile and link as C++. */
#include <crashtest/attributes.h>
#include <crashtest/crashers.h>

#include <csignal>

extern "C" {
#include "oracle.h"
#include "testing.h"
}

CT_NO_SANITIZE static void write_to_null() {
    volatile int *volatile pointer = nullptr;
    *pointer = 1; // NOLINT(clang-analyzer-core.NullDereference)
}

static ct_oracle_record run(void (*crash)()) {
    ct_oracle_plan plan = {};
    plan.crash = crash;
    return ct_oracle_run(plan);
}

static void a_crasher_can_be_called(void ** /*state*/) {
    assert_int_equal(run(ct_crash_truncated_mmap).last.signo, SIGBUS);
}

static void the_attribute_covers_a_users_function(void ** /*state*/) {
    ct_oracle_record seen = run(write_to_null);
    assert_string_equal(seen.output, "");
    assert_int_equal(seen.last.signo, SIGSEGV);
    assert_int_equal(seen.last.address, 0);
}

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(a_crasher_can_be_called),
        cmocka_unit_test(the_attribute_covers_a_users_function),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
