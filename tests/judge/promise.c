/* A crasher's case, on timelines that no working crasher gives. */
#include "judge/promise.h"
#include "judge/scene.h"
#include "judge/signal_checks.h"
#include "support/match.h"
#include "support/processor.h"
#include "testing.h"

#include <signal.h>
#include <stdio.h>

#define BEGIN BY_PROCESSOR("\xbb\x6f\0\0\0\x64\x67\x90", "\xe1\x0d\x80\xd2\xd5\x03\x20\x1f")
#define END BY_PROCESSOR("\xbb\xde\0\0\0\x64\x67\x90", "\xc1\x1b\x80\xd2\xd5\x03\x20\x1f")

enum { TARGET = 0x7000, SP = 0x900000, MARKER = 8, CODE_SIZE = 64, REGION_SIZE = 16 };

static _Alignas(4) const char code[CODE_SIZE] = "...." BEGIN "the marked bytes" END "....";
#define CODE ((uintptr_t)code)
#define REGION (CODE + 4 + MARKER)
#define PC (REGION + 8)

typedef struct {
    ct_crasher crasher;
    ct_fault fault; /* as promised, until a test changes it */
    ct_observation seen;
} scene;

static scene promised(ct_address_promise address, uintptr_t faulted_on) {
    scene made = {.crasher = {.signo = SIGSEGV,
                              .code = SEGV_ACCERR,
                              .address = address,
                              .pc = CT_PC_AT,
                              .code_start = code,
                              .code_end = code + CODE_SIZE},
                  .fault = {.signo = SIGSEGV,
                            .code = SEGV_ACCERR,
                            .address = faulted_on,
                            .sp = SP,
                            .at.pc = PC},
                  .seen = {.ready = true, .end = {CT_END_KILLED, SIGSEGV}, .note.target = TARGET}};

    return made;
}

static scene usual(void) {
    return promised(CT_ADDRESS_TARGET, TARGET);
}

static void add_fault(scene *test) {
    add_story(&test->seen, (ct_story){.is_provoked = true}, &test->fault, 1);
}

static void assert_judged(scene *test, ct_ruling verdict, const char *pattern) {
    ct_judgement judgement = {0};
    const ct_claims claims = {.promised = &test->crasher, .judge = ct_judge_crasher};
    ct_judge_case(&claims, &test->seen, &judgement);
    assert_matches(ct_text_string(&judgement.reason), pattern);
    assert_int_equal(judgement.verdict, verdict);
    ct_text_free(&judgement.reason);
    ct_observation_free(&test->seen);
}

static void assert_fault_judged(scene test, ct_ruling verdict, const char *pattern) {
    add_fault(&test);
    assert_judged(&test, verdict, pattern);
}

static void no_fault_fails_however_the_child_ends(void **state) {
    (void)state;
    static const ct_end ends[] = {{CT_END_RETURNED, 0},
                                  {CT_END_EXITED, 1},
                                  {CT_END_KILLED, SIGSEGV},

                                  {CT_END_UNKNOWN, 0}};
    for (size_t i = 0; i < CT_COUNT(ends); i++) {
        scene test = usual();
        test.seen.end = ends[i];
        assert_judged(&test, CT_FAILED, "^expected SIGSEGV SEGV_ACCERR, but no fault was raised");
    }
}

static void a_fault_during_set_up_is_not_the_crashers(void **state) {
    (void)state;
    scene test = usual();
    add_fault(&test);
    test.seen.first_story = NULL;
    assert_judged(&test, CT_FAILED, "no fault was raised");
}

static void another_signal_or_code_fails(void **state) {
    (void)state;
    scene test = usual();
    test.fault.signo = SIGBUS;
    assert_fault_judged(test, CT_FAILED, "^expected SIGSEGV SEGV_ACCERR, but saw SIGBUS");
    test = usual();
    test.fault.code = SEGV_MAPERR;
    assert_fault_judged(test, CT_FAILED, "but saw SIGSEGV SEGV_MAPERR");
    test = usual();
    test.fault.code = SI_TKILL;
    assert_fault_judged(test, CT_FAILED, "but saw SIGSEGV SI_TKILL");
}

static void each_promise_of_an_address_is_held_to(void **state) {
    (void)state;
    const struct {
        ct_address_promise promise;
        uintptr_t kept, broken;
    } rows[] = {{CT_ADDRESS_NULL, 0, 1},
                {CT_ADDRESS_PC, PC, PC + 1},
                {CT_ADDRESS_TARGET, TARGET, TARGET + 1},
                {CT_ADDRESS_NEAR_SP, SP - 8, SP - 65536}};
    for (size_t i = 0; i < CT_COUNT(rows); i++) {
        assert_fault_judged(promised(rows[i].promise, rows[i].kept), CT_PASSED,
                            "killed by SIGSEGV");
        assert_fault_judged(promised(rows[i].promise, rows[i].broken), CT_FAILED,
                            "^expected .*address");
    }
}

static void each_promise_of_a_pc_is_held_to(void **state) {
    (void)state;
    const struct {
        ct_pc_promise promise;
        ct_place at;
        ct_ruling verdict;
    } rows[] = {
        {CT_PC_AT, {.pc = REGION}, CT_PASSED},
        {CT_PC_AT, {.pc = REGION - 1}, CT_FAILED},
        {CT_PC_AT, {.pc = REGION + REGION_SIZE - 1}, CT_PASSED},
        {CT_PC_AT, {.pc = REGION + REGION_SIZE}, CT_FAILED},
        {CT_PC_AT, {.pc = CODE}, CT_FAILED},
        {CT_PC_AT, {.pc = CODE + CODE_SIZE - 1}, CT_FAILED},
        {CT_PC_AT, {.pc = CODE - 1}, CT_FAILED},
        {CT_PC_AT, {.pc = CODE + CODE_SIZE}, CT_FAILED},
        {CT_PC_AT, {.pc = PC, .is_after = true}, CT_FAILED},
        {CT_PC_AFTER, {.pc = REGION + REGION_SIZE, .is_after = true}, CT_PASSED},
        {CT_PC_AFTER, {.pc = REGION, .is_after = true}, CT_FAILED},
        {CT_PC_AFTER, {.pc = PC}, CT_FAILED},
        {CT_PC_ADDRESS, {.pc = TARGET}, CT_PASSED},
        {CT_PC_ADDRESS, {.pc = PC}, CT_FAILED},
    };
    for (size_t i = 0; i < CT_COUNT(rows); i++) {
        scene test = usual();
        test.crasher.pc = rows[i].promise;
        test.fault.at = rows[i].at;
        assert_fault_judged(test, rows[i].verdict,
                            rows[i].verdict == CT_PASSED ? "killed by"
                                                         : "in the crasher's own code");
    }
}

/* How many bytes of a program's copy of the stubs would pass for this crasher's fault. */
static size_t count_passing_places(const char *name, bool *is_taken) {
    size_t count = 0;
    for (size_t at = 0; at < (size_t)(ct_stubs_end - ct_stubs_start); at++) {
        scene test = usual();
        test.crasher.stub = ct_crasher_find(name)->stub;
        test.seen.stubs = 0x400000;
        test.fault.at.pc = test.seen.stubs + at;
        add_fault(&test);
        ct_judgement judgement = {0};
        if (!ct_judge_promise(&test.seen, &test.crasher, &judgement)) {
            assert_false(is_taken[at]);
            is_taken[at] = true;
            count++;
        }
        ct_text_free(&judgement.reason);
        ct_observation_free(&test.seen);
    }
    return count;
}

static void a_stub_passes_only_between_its_own_markers(void **state) {
    (void)state;
    enum { HLT = BY_PROCESSOR(1, 4), UD2 = BY_PROCESSOR(2, 4), JUMP_OVER_MARKER = UD2 };
    enum { PAGE = 4096, PLANTED_ROOM = 256 };
    bool is_taken[PAGE] = {0};
    assert_in_range(ct_stubs_end - ct_stubs_start, 1, PAGE - PLANTED_ROOM);
    assert_int_equal(count_passing_places("privileged", is_taken), HLT + JUMP_OVER_MARKER);
    assert_int_equal(count_passing_places("undefined-instruction", is_taken),
                     UD2 + JUMP_OVER_MARKER);
}

static void an_obstacle_skips_but_excuses_no_wrong_fault(void **state) {
    (void)state;
    scene test = usual();
    (void)snprintf(test.seen.note.obstacle, sizeof test.seen.note.obstacle, "no keys");
    assert_judged(&test, CT_SKIPPED, "^no keys$");
    test = usual();
    (void)snprintf(test.seen.note.obstacle, sizeof test.seen.note.obstacle, "no keys");
    test.fault.signo = SIGILL;
    assert_fault_judged(test, CT_FAILED, "but saw SIGILL");
}

static void a_failure_of_the_harness_outweighs_a_kept_promise(void **state) {
    (void)state;
    scene test = usual();
    ct_observation_fail(&test.seen, "cannot wait", 0);
    assert_fault_judged(test, CT_ERRED, "^cannot wait$");
}

static void going_on_without_a_resume_fails(void **state) {
    (void)state;
    scene test = usual();
    test.seen.end = (ct_end){CT_END_RETURNED, 0};
    assert_fault_judged(test, CT_FAILED, "^wild jump: .* never returned");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_fault_fails_however_the_child_ends),
        cmocka_unit_test(a_fault_during_set_up_is_not_the_crashers),
        cmocka_unit_test(another_signal_or_code_fails),
        cmocka_unit_test(each_promise_of_an_address_is_held_to),
        cmocka_unit_test(each_promise_of_a_pc_is_held_to),
        cmocka_unit_test(a_stub_passes_only_between_its_own_markers),
        cmocka_unit_test(an_obstacle_skips_but_excuses_no_wrong_fault),
        cmocka_unit_test(a_failure_of_the_harness_outweighs_a_kept_promise),

        cmocka_unit_test(going_on_without_a_resume_fails),

    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
