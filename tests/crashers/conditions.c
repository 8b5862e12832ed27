/* Crashers in unusual surroundings, and what the catalogue's rows do not say. */
#include "oracle.h"
#include "testing.h"

#include <crashtest/crashers.h>

#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { BIG_STACK_BYTES = 256 << 20, CAPPED_STACK_BYTES = 8 << 20, SMALL_STACK_BYTES = 1 << 20 };

static void set_soft_limit(int resource, rlim_t value) {
    struct rlimit limit = {0};
    getrlimit(resource, &limit);
    limit.rlim_cur = value;
    if (setrlimit(resource, &limit) != 0)
        _exit(1);
}

static void set_big_stack_limit(void) {
    set_soft_limit(RLIMIT_STACK, BIG_STACK_BYTES);
}

static void remove_stack_limit(void) {
    set_soft_limit(RLIMIT_STACK, RLIM_INFINITY);
}

static void set_small_stack_limit(void) {
    set_soft_limit(RLIMIT_STACK, SMALL_STACK_BYTES);
}

static void assert_overflows_within(void (*prepare)(void), uintptr_t bytes) {
    ct_oracle_record seen =
        ct_oracle_run((ct_oracle_plan){.prepare = prepare, .crash = ct_crash_stack_overflow});
    assert_int_equal(seen.last.signo, SIGSEGV);
    assert_int_equal(seen.last.code, SEGV_MAPERR);
    assert_in_range((uintptr_t)__builtin_frame_address(0) - seen.last.sp, bytes / 2, bytes);
}

static void stack_overflow_caps_an_unlimited_stack(void **state) {
    (void)state;
    struct rlimit limit = {0};
    getrlimit(RLIMIT_STACK, &limit);
    if (limit.rlim_max != RLIM_INFINITY)
        skip();
    /* A finite limit comes first, so that a broken cap fails before it can eat all memory. */
    assert_overflows_within(set_big_stack_limit, CAPPED_STACK_BYTES);
    assert_overflows_within(remove_stack_limit, CAPPED_STACK_BYTES);
}

static void stack_overflow_keeps_a_smaller_limit(void **state) {
    (void)state;
    assert_overflows_within(set_small_stack_limit, SMALL_STACK_BYTES);
}

static void truncated_mmap_without_descriptors(void) {
    struct rlimit saved = {0};
    getrlimit(RLIMIT_NOFILE, &saved);
    set_soft_limit(RLIMIT_NOFILE, 0);
    ct_crash_truncated_mmap();
    set_soft_limit(RLIMIT_NOFILE, saved.rlim_cur);
}

static void a_failed_set_up_is_an_obstacle_with_its_cause(void **state) {
    (void)state;
    ct_oracle_record seen =
        ct_oracle_run((ct_oracle_plan){.crash = truncated_mmap_without_descriptors});
    assert_int_equal(seen.faults, 0);
    assert_int_equal(seen.returns, 1);
    assert_string_equal(seen.note.obstacle, "cannot create a file in memory: Too many open files");
}

static void seccomp_then_close(void) {
    ct_crash_seccomp();
    if (close(dup(STDERR_FILENO)) != 0)
        _exit(1);
}

static void seccomp_traps_only_its_own_call_however_often(void **state) {
    (void)state;
    enum { MORE_THAN_FILTERS_ALLOWED = 5000 };
    ct_oracle_record seen = ct_oracle_run((ct_oracle_plan){.crash = seccomp_then_close,
                                                           .repeats = MORE_THAN_FILTERS_ALLOWED,
                                                           .response = CT_ORACLE_RETURN});
    if (seen.faults == 0 && seen.note.obstacle[0] != '\0')
        skip();
    assert_int_equal(seen.wait_status, 0);
    assert_int_equal(seen.faults, MORE_THAN_FILTERS_ALLOWED + 1);
}

static void assert_aborts_saying(void (*crash)(void), const char *message) {
    ct_oracle_record seen = ct_oracle_run((ct_oracle_plan){.crash = crash});
    if (seen.note.obstacle[0] != '\0')
        skip();
    assert_int_equal(seen.last.signo, SIGABRT);
    assert_non_null(strstr(seen.output, message));
}

static void assert_is_a_failed_assertion(void **state) {
    (void)state;
    assert_aborts_saying(ct_crash_assert, "Assertion `invariant_holds' failed");
}

static void stack_smash_trips_the_protector(void **state) {
    (void)state;
    assert_aborts_saying(ct_crash_stack_smash, "stack smashing detected");
}

static void double_free_trips_the_allocator(void **state) {
    (void)state;
    assert_aborts_saying(ct_crash_double_free, "double free");
}

static void only_whole_names_are_found(void **state) {
    (void)state;
    assert_non_null(ct_crasher_find("int-div"));
    assert_null(ct_crasher_find(""));
    assert_null(ct_crasher_find("int"));
    assert_null(ct_crasher_find("int-divide"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stack_overflow_caps_an_unlimited_stack),
        cmocka_unit_test(stack_overflow_keeps_a_smaller_limit),
        cmocka_unit_test(a_failed_set_up_is_an_obstacle_with_its_cause),
        cmocka_unit_test(seccomp_traps_only_its_own_call_however_often),
        cmocka_unit_test(assert_is_a_failed_assertion),
        cmocka_unit_test(stack_smash_trips_the_protector),
        cmocka_unit_test(double_free_trips_the_allocator),
        cmocka_unit_test(only_whole_names_are_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
