/* What a result tells about the run. */
#include "library/bodies.h"
#include "library/expect.h"
#include "library/groups.h"

#include <pthread.h>
#include <stdio.h>

static void fault_is_described(void **state) {
    ct_result *result = run(write_null, ct_dies());
    assert_int_equal(ct_result_signal(result), SIGSEGV);
    assert_int_equal(ct_result_code(result), SEGV_MAPERR);
    assert_in_range((uintptr_t)ct_result_pc(result) - (uintptr_t)write_null, 1, 256);
    assert_string_equal(ct_result_function(result), "write_null");
    assert_matches(ct_result_file(result), "tests/library/bodies\\.c$");
    assert_int_equal(ct_result_line(result), write_null_line);
    assert_int_equal(ct_result_killed_by(result), SIGSEGV);
    assert_int_equal(ct_result_exit_status(result), -1);
    assert_null(ct_result_finding_kind(result, 0));
    ct_result_free(result);
}

static void divide_then_write(void *unused) {
    divide_by_zero(NULL);
    write_bad_address(NULL);
}

static void fault_is_the_one_that_was_judged(void **state) {
    ct_result *first = run(divide_then_write, ct_setup(install_skip_divide, NULL), ct_dies());
    ct_result *last =
        run(divide_then_write, ct_setup(install_skip_divide, NULL), ct_dies(), ct_last_fault());
    assert_string_equal(ct_result_function(first), "divide_by_zero");
    assert_string_equal(ct_result_function(last), "write_bad_address");
    assert_ptr_equal(ct_result_address(last), BAD_ADDRESS);
    ct_result_free(first);
    ct_result_free(last);
}

static void assert_has_no_fault(const ct_result *result) {
    assert_int_equal(ct_result_signal(result), 0);
    assert_null(ct_result_pc(result));
    assert_null(ct_result_function(result));
    assert_null(ct_result_file(result));
    assert_int_equal(ct_result_line(result), 0);
    assert_int_equal(ct_result_killed_by(result), 0);
    assert_string_equal(ct_result_stdout(result), "");
    assert_int_equal(ct_result_stderr_size(result), 0);
    assert_null(ct_result_finding_tool(result, 0));
    assert_null(ct_result_finding_location(result, 0));
}

static void no_fault_gives_zeroes(void **state) {
    ct_result *results[] = {run(exit_with_3, ct_dies()), run(do_nothing, ct_returns()),
                            run(write_null, ct_stdout("("))};
    for (size_t i = 0; i < COUNT(results); i++) {
        assert_has_no_fault(results[i]);
        assert_int_equal(ct_result_exit_status(results[i]), i == 0 ? 3 : -1);
        ct_result_free(results[i]);
    }
    ct_result_free(NULL);
}

static inline __attribute__((always_inline)) CT_NO_SANITIZE void store(volatile int *target) {
    *target = 1; /* NOLINT(clang-analyzer-core.NullDereference) */
}

FRAME static void store_inline(void *target) {
    store(target);
}

static void inlined_function_has_its_own_name(void **state) {
    ct_result *result = run(store_inline, ct_in_function("store"), ct_in_function("store_inline"));
    assert_string_equal(ct_result_function(result), "store");
    assert_result(result, CT_PASS, "");
}

static void *fail_a_run(void *unused) {
    return run(write_null, ct_returns());
}

static void small_stack_costs_only_the_line(void **state) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)128 * 1024);
    pthread_t thread;
    void *result = NULL;
    assert_int_equal(pthread_create(&thread, &attributes, fail_a_run, NULL), 0);
    pthread_join(thread, &result);
    assert_result(result, CT_FAIL, "write_null");
}

int test_accessors(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fault_is_described),
        cmocka_unit_test(fault_is_the_one_that_was_judged),
        cmocka_unit_test(small_stack_costs_only_the_line),
        cmocka_unit_test(no_fault_gives_zeroes),
        cmocka_unit_test(inlined_function_has_its_own_name),
    };
    return cmocka_run_group_tests_name("accessors", tests, NULL, NULL);
}
