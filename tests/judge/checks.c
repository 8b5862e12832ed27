/* Each signal check's judge, on a run that it passes and on runs that differ in one way. */
#include "judge/scene.h"
#include "judge/signal_checks.h"
#include "support/match.h"
#include "testing.h"

enum { PC = 0x1000 };

#define FAULT .signo = SIGSEGV, .code = SEGV_MAPERR, .address = 8, .at.pc = PC, .handler.serial = 1
#define AGAIN .signo = SIGSEGV, .within = 1
#define GIVEN .signo = SIGSEGV, .has_info = true, .fault = 1
#define RIGHT GIVEN, .code = SEGV_MAPERR, .address = 8, .context_pc = PC

static const ct_end killed = {CT_END_KILLED, SIGSEGV};
static const ct_end aborted = {CT_END_KILLED, SIGABRT};
static const ct_end exited = {CT_END_EXITED, 1};
static const ct_end returned = {CT_END_RETURNED, 0};

static const struct {
    ct_judge *judge;
    ct_ruling verdict;
    const char *reason;
    const ct_end *end;
    ct_fault faults[2];
    ct_chained chained[2];
    const void *measured;
    int survived;
} rows[] = {
    {ct_judge_chain_siginfo, CT_PASSED, "ran once", &returned, {{FAULT}}, {{RIGHT}}},
    {ct_judge_chain_siginfo, CT_FAILED, "never called", &killed, {{FAULT}}},
    {ct_judge_chain_siginfo, CT_FAILED, "more than once", &returned, {{FAULT}}, {{RIGHT}, {RIGHT}}},
    {ct_judge_chain_siginfo,
     CT_FAILED,
     "no valid siginfo",
     &returned,
     {{FAULT}},
     {{.signo = SIGSEGV}}},
    {ct_judge_chain_siginfo,
     CT_FAILED,
     "saw SI_TKILL",
     &returned,
     {{FAULT}},
     {{GIVEN, .code = SI_TKILL}}},
    {ct_judge_chain_siginfo,
     CT_FAILED,
     "context",
     &returned,
     {{FAULT}},
     {{GIVEN, .code = SEGV_MAPERR, .address = 8}}},
    {ct_judge_chain_plain, CT_PASSED, "ran once", &returned, {{FAULT}}, {{.signo = SIGSEGV}}},
    {ct_judge_chain_plain, CT_FAILED, "given SIGBUS", &returned, {{FAULT}}, {{.signo = SIGBUS}}},
    {ct_judge_chain_default, CT_PASSED, "original", &killed, {{FAULT}}},
    {ct_judge_chain_default, CT_FAILED, "killed by SIGABRT", &aborted, {{FAULT}}},
    {ct_judge_chain_ignore, CT_PASSED, "no loop", &exited, {{FAULT}}},
    {ct_judge_chain_ignore, CT_FAILED, "went on", &returned, {{FAULT}}},
    {ct_judge_chain_mask,
     CT_PASSED,
     "asked for",
     &returned,
     {{FAULT}},
     {{RIGHT, .mask = 3}},
     &(uint64_t){3}},
    {ct_judge_chain_mask,
     CT_FAILED,
     "SIGINT not blocked",
     &returned,
     {{FAULT}},
     {{RIGHT, .mask = 1}},
     &(uint64_t){3}},
    {ct_judge_chain_mask,
     CT_SKIPPED,
     "never calls",
     &killed,
     {{FAULT}},
     .measured = &(uint64_t){3}},
    {ct_judge_chain_resethand, CT_PASSED, "next fault killed", &killed, {{FAULT}}, {{RIGHT}}},
    {ct_judge_chain_resethand, CT_FAILED, "ran twice", &killed, {{FAULT}}, {{RIGHT}, {RIGHT}}},
    {ct_judge_keeps_siginfo,
     CT_PASSED,
     "original",
     &killed,
     {{FAULT}, {AGAIN, .code = SEGV_MAPERR, .address = 8}}},
    {ct_judge_keeps_siginfo,
     CT_FAILED,
     "SI_TKILL in place",
     &killed,
     {{FAULT}, {AGAIN, .code = SI_TKILL}}},
    {ct_judge_keeps_siginfo, CT_SKIPPED, "no signal kills", &exited, {{FAULT}}},
    {ct_judge_sent, CT_PASSED, "killed", &killed, {{FAULT}}},
    {ct_judge_sent,
     CT_FAILED,
     "swallowed",
     &returned,
     {{FAULT, .outcome = CT_NEXT, .resumed.at.pc = PC}}},
    {ct_judge_sent, CT_FAILED, "never move the PC", &exited, {{FAULT, .outcome = CT_REDIRECT}}},
    {ct_judge_recovers_twice, CT_SKIPPED, "survives none", &killed, {{FAULT}}},
    {ct_judge_recovers_twice, CT_FAILED, "survived one", &killed, {{FAULT}}, .survived = 1},
    {ct_judge_recovers_twice, CT_PASSED, "survived two", &returned, {{FAULT}}, .survived = 2},
    {ct_judge_errno,
     CT_PASSED,
     "as it was",
     &returned,
     {{FAULT}},
     .measured = &(ct_errno_measure){false, true, 7, 7}},
    {ct_judge_errno,
     CT_FAILED,
     "EBADF",
     &returned,
     {{FAULT}},
     .measured = &(ct_errno_measure){false, true, 7, 9}},
    {ct_judge_errno,
     CT_SKIPPED,
     "never returns",
     &killed,
     {{FAULT}},
     .measured = &(ct_errno_measure){false, true, 7, 9}},
    {ct_judge_overflow_handled, CT_PASSED, "ran on the overflow", &killed, {{FAULT}}},
    {ct_judge_overflow_handled, CT_FAILED, "never ran", &killed, {{.signo = SIGSEGV, .at.pc = PC}}},
    {ct_judge_altstack_size,
     CT_PASSED,
     "has 30 bytes",
     &killed,
     {{FAULT}},
     .measured = &(ct_stack_measure){30, 20, 10, true}},
    {ct_judge_altstack_size,
     CT_PASSED,
     "warning: .* AMX",
     &killed,
     {{FAULT}},
     .measured = &(ct_stack_measure){11961, 3632, 10, true}},
    {ct_judge_altstack_size,
     CT_PASSED,
     "used 10$",
     &killed,
     {{FAULT}},
     .measured = &(ct_stack_measure){11962, 3632, 10, true}},
    {ct_judge_altstack_size,
     CT_FAILED,
     "used 11",
     &killed,
     {{FAULT}},
     .measured = &(ct_stack_measure){30, 20, 11, true}},
    {ct_judge_altstack_size,
     CT_SKIPPED,
     "no alternate",
     &killed,
     {{FAULT}},
     .measured = &(ct_stack_measure){0}},
    {ct_judge_safe_calls, CT_PASSED, "calls nothing", &killed, {{FAULT}}, .measured = &(size_t){1}},
    {ct_judge_safe_calls, CT_SKIPPED, "no symbols", &killed, {{FAULT}}, .measured = &(size_t){0}},
    {ct_judge_two_threads, CT_SKIPPED, "could not be arranged", &returned},
    {ct_judge_heap_locked, CT_SKIPPED, "could not be arranged", &returned},
};

static void each_row_has_its_verdict(void **state) {
    (void)state;
    for (size_t i = 0; i < CT_COUNT(rows); i++) {
        ct_observation seen = {
            .ready = true, .end = *rows[i].end, .facts.survived = rows[i].survived};
        add_story(&seen, (ct_story){.is_provoked = true}, rows[i].faults, CT_COUNT(rows[i].faults));
        for (size_t run = 0; run < CT_COUNT(rows[i].chained) && rows[i].chained[run].signo; run++)
            *CT_PUSH(&seen.chained) = rows[i].chained[run];
        ct_judgement judgement = {0};
        ct_judge_case(&(ct_claims){.judge = rows[i].judge, .measured = rows[i].measured}, &seen,
                      &judgement);
        assert_matches(ct_text_string(&judgement.reason), rows[i].reason);
        assert_int_equal(judgement.verdict, rows[i].verdict);
        ct_text_free(&judgement.reason);
        ct_observation_free(&seen);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_row_has_its_verdict)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
