/* Holds every row of the catalogue to what it promises. */
#include "oracle.h"
#include "testing.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum { MAX_CRASHERS = 64, REPEATS = 20 /* more than there are protection keys */ };

static bool is_named(const ct_crasher *crasher, const char *name) {
    return strcmp(crasher->name, name) == 0;
}

static bool is_in_libc(const void *address) {
    Dl_info found = {0};
    return dladdr(address, &found) != 0 && strstr(found.dli_fname, "/libc.so") != NULL;
}

/* Decided without the crasher's help, so that a false obstacle cannot pass for a skip. */
static bool is_impossible_here(const ct_crasher *crasher) {
    if (is_named(crasher, "pkey"))
        return pkey_free(pkey_alloc(0, PKEY_DISABLE_ACCESS)) != 0;
    if (is_named(crasher, "double-free"))
        return !is_in_libc(dlsym(RTLD_DEFAULT, "malloc"));
    if (is_named(crasher, "seccomp"))
        return prctl(PR_GET_SECCOMP, 0UL, 0UL, 0UL, 0UL) < 0;
    return ct_machine_lacks(crasher->name);
}

/* Skips the test where the fault is impossible, once the crasher has said so and returned. */
static ct_oracle_record run(const ct_crasher *crasher, ct_oracle_plan plan) {
    plan.crash = crasher->crash;
    ct_oracle_record seen = ct_oracle_run(plan);
    if (crasher->obstacle)
        assert_int_equal(ct_crasher_obstacle(crasher) != NULL, is_impossible_here(crasher));
    if (is_impossible_here(crasher)) {
        assert_string_not_equal(seen.note.obstacle, "");
        assert_int_equal(seen.faults, 0);
        assert_int_equal(seen.returns, plan.repeats + 1);
        skip();
    }
    assert_string_equal(seen.note.obstacle, "");
    return seen;
}

static void assert_address(const ct_crasher *crasher, const ct_oracle_record *seen) {
    switch (crasher->address) {
    case CT_ADDRESS_UNSPECIFIED:
        assert_true(seen->last.code <= 0); /* only a sent signal has no address */
        break;
    case CT_ADDRESS_NULL:
        assert_int_equal(seen->last.address, 0);
        break;
    case CT_ADDRESS_PC:
        assert_int_equal(seen->last.address, seen->last.pc);
        break;
    case CT_ADDRESS_TARGET:
        assert_int_not_equal(seen->note.target, 0);
        assert_int_equal(seen->last.address, seen->note.target);
        break;
    case CT_ADDRESS_NEAR_SP:
        assert_in_range(seen->last.address, seen->last.sp - CT_NEAR_SP_BYTES,
                        seen->last.sp + CT_NEAR_SP_BYTES);
        break;
    }
}

static void assert_pc(const ct_crasher *crasher, const ct_oracle_record *seen) {
    uintptr_t pc = seen->last.pc;
    switch (crasher->pc) {
    case CT_PC_AT:
    case CT_PC_AFTER:
        assert_in_range(pc, (uintptr_t)crasher->code_start, (uintptr_t)crasher->code_end - 1);
        if (crasher->pc == CT_PC_AFTER)
            assert_true(ct_machine_follows_trap(pc));
        break;
    case CT_PC_ADDRESS:
        assert_int_equal(pc, seen->last.address);
        break;
    case CT_PC_IN_LIBC:
        assert_true(is_in_libc((const void *)pc));
        break;
    }
}

static void assert_promised_fault(const ct_crasher *crasher, const ct_oracle_record *seen) {
    assert_int_equal(seen->last.signo, crasher->signo);
    assert_int_equal(seen->last.code, crasher->code);
    assert_address(crasher, seen);
    assert_pc(crasher, seen);
    assert_int_equal(seen->last.on_main_thread, !is_named(crasher, "thread-stack-overflow"));
    assert_null(strstr(seen->output, "Sanitizer"));
    assert_null(strstr(seen->output, "runtime error"));
}

static void faults_as_promised(void **state) {
    const ct_crasher *crasher = *state;
    ct_oracle_record seen = run(crasher, (ct_oracle_plan){.response = CT_ORACLE_EXIT});
    assert_int_equal(seen.faults, 1);
    assert_promised_fault(crasher, &seen);
}

static void kills_when_unhandled(void **state) {
    const ct_crasher *crasher = *state;
    ct_oracle_record seen = run(crasher, (ct_oracle_plan){.response = CT_ORACLE_ABSENT});
    assert_true(WIFSIGNALED(seen.wait_status));
    assert_int_equal(WTERMSIG(seen.wait_status), crasher->signo);
}

/* One fault a call also proves that CT_PC_AT is at the faulting instruction: had the step skipped
 * another one, the fault would have come again. */
static void resumes_and_cleans_up(void **state) {
    const ct_crasher *crasher = *state;
    ct_oracle_plan plan = {.prepare = ct_machine_disturb_state,
                           .repeats = REPEATS,
                           .response = crasher->pc == CT_PC_AT ? CT_ORACLE_STEP : CT_ORACLE_RETURN};
    ct_oracle_record seen = run(crasher, plan);
    assert_int_equal(seen.wait_status, 0);
    assert_int_equal(seen.returns, REPEATS + 1);
    assert_int_equal(seen.faults, REPEATS + 1);
    assert_promised_fault(crasher, &seen);
    assert_memory_equal(&seen.after.machine, &seen.before.machine, sizeof seen.after.machine);
    assert_int_equal(seen.after.lowest_free_descriptor, seen.before.lowest_free_descriptor);
    assert_false(seen.target_is_mapped_after);
}

static void has_a_row_and_code_of_its_own(void **state) {
    const ct_crasher *crasher = *state;
    assert_ptr_equal(ct_crasher_find(crasher->name), crasher);
    assert_string_not_equal(crasher->summary, "");
    if (!crasher->code_start && ct_machine_lacks(crasher->name))
        return;
    assert_in_range((uintptr_t)crasher->crash, (uintptr_t)crasher->code_start,
                    (uintptr_t)crasher->code_end - 1);
    for (const ct_crasher *other = ct_crashers; other != crasher; other++) {
        assert_true((uintptr_t)other->code_end <= (uintptr_t)crasher->code_start ||
                    (uintptr_t)crasher->code_end <= (uintptr_t)other->code_start);
    }
}

static bool always(const ct_crasher *crasher) {
    (void)crasher;
    return true;
}

static bool can_resume(const ct_crasher *crasher) {
    return (crasher->pc == CT_PC_AT || crasher->pc == CT_PC_AFTER) &&
           crasher->address != CT_ADDRESS_NEAR_SP;
}

static int test_rows(const char *group, CMUnitTestFunction test,
                     bool (*applies)(const ct_crasher *)) {
    static struct CMUnitTest tests[MAX_CRASHERS];
    size_t count = 0;
    if (ct_crasher_count > MAX_CRASHERS)
        abort();
    for (const ct_crasher *row = ct_crashers; row != ct_crashers + ct_crasher_count; row++) {
        if (applies(row))
            tests[count++] = (struct CMUnitTest){
                .name = row->name, .test_func = test, .initial_state = (void *)row};
    }
    printf("Each crasher %s\n", group);
    return _cmocka_run_group_tests(group, tests, count, NULL, NULL);
}

int main(void) {
    int failures =
        test_rows("has a row and code of its own", has_a_row_and_code_of_its_own, always);
    failures += test_rows("faults as promised", faults_as_promised, always);
    failures += test_rows("kills when unhandled", kills_when_unhandled, always);
    failures += test_rows("resumes and cleans up", resumes_and_cleans_up, can_resume);
    return failures != 0;
}
