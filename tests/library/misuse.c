/* A run that makes no sense is an error that names the cause. */
#include "library/bodies.h"
#include "library/expect.h"
#include "library/groups.h"

#include <stdlib.h>

static void run_needs_a_body_and_a_claim(void **state) {
    expect_error("the body is NULL", NULL, ct_dies());
    expect_error("no claim", write_null, ct_timeout_ms(5), ct_keep_handlers(), ct_last_fault());
    assert_result(ct_run(write_null, NULL, NULL, 0), CT_ERROR, "no claim");
    assert_result(ct_run(write_null, NULL, NULL, 2), CT_ERROR, "no claim");
}

static void bad_value_is_named(void **state) {
    expect_error("^bad ct_stderr: .*regular expression \"\\(\"", write_null, ct_stderr("("));
    expect_error("^bad ct_sanitizer: .*regular expression", write_null, ct_sanitizer("[a"));
    expect_error("^bad ct_stdout: .*NULL", write_null, ct_stdout(NULL));
    expect_error("^bad ct_in_function: .*empty", write_null, ct_in_function(""));
    expect_error("^bad ct_handler: .*NULL", write_null, ct_handler(NULL));
    expect_error("^bad ct_setup: .*NULL", write_null, ct_dies(), ct_setup(NULL, NULL));
    expect_error("^bad ct_signal: SIGTERM .*ct_killed_by", write_null, ct_signal(SIGTERM));
    expect_error("^bad ct_signal", write_null, ct_signal(-1));
    expect_error("^bad ct_killed_by", write_null, ct_killed_by(0));
    expect_error("^bad ct_exits", write_null, ct_exits(256));
    expect_error("^bad ct_timeout_ms", write_null, ct_dies(), ct_timeout_ms(0));
    expect_error("unknown kind 0", write_null, ct_dies(), (ct_clause){0});
    expect_error("unknown kind 999", write_null, (ct_clause){.kind = 999});
}

static void contradiction_is_found_in_either_order(void **state) {
    const ct_clause pairs[][2] = {
        {ct_dies(), ct_returns()},
        {ct_dies(), ct_exits(0)},
        {ct_exits(1), ct_exits(2)},
        {ct_exits(0), ct_returns()},
        {ct_exits(1), ct_killed_by(SIGSEGV)},
        {ct_returns(), ct_killed_by(SIGSEGV)},
        {ct_signal(SIGSEGV), ct_signal(SIGBUS)},
        {ct_code(SEGV_MAPERR), ct_code(SEGV_ACCERR)},
        {ct_address(NULL), ct_address(BAD_ADDRESS)},
        {ct_last_fault(), ct_resumes()},
    };
    for (size_t i = 0; i < COUNT(pairs); i++) {
        expect_error("^contradictory clauses", write_null, pairs[i][0], pairs[i][1]);
        expect_error("^contradictory clauses", write_null, pairs[i][1], pairs[i][0]);
    }
}

static void repeating_a_clause_is_no_contradiction(void **state) {
    expect_pass(write_null, ct_dies(), ct_dies(), ct_signal(SIGSEGV), ct_signal(SIGSEGV),
                ct_killed_by(SIGSEGV), ct_killed_by(SIGSEGV));
}

static void run_with_misspelt_observer(void) {
    setenv("CRASHTEST_OBSERVER", "tarcer", 1);
    expect_error("must be tracer or recorder", write_null, ct_dies());
}

static void misspelt_observer_is_an_error(void **state) {
    assert_survives(run_with_misspelt_observer());
}

int test_misuse(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(run_needs_a_body_and_a_claim),
        cmocka_unit_test(bad_value_is_named),
        cmocka_unit_test(contradiction_is_found_in_either_order),
        cmocka_unit_test(repeating_a_clause_is_no_contradiction),
        cmocka_unit_test(misspelt_observer_is_an_error),
    };
    return cmocka_run_group_tests_name("misuse", tests, NULL, NULL);
}
