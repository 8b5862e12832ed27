/* Each signal check's judge, on a run that it passes and on runs that differ in one way. */
#include "judge/async.h"
#include "judge/hostile.h"
#include "judge/lifecycle.h"
#include "judge/scene.h"
#include "judge/signal_checks.h"
#include "support/match.h"
#include "support/processor.h"
#include "testing.h"

#include <errno.h>
#include <unistd.h>

enum { PC = 0x1000 };

#define FAULT .signo = SIGSEGV, .code = SEGV_MAPERR, .address = 8, .at.pc = PC, .handler.serial = 1
#define AGAIN .signo = SIGSEGV, .within = 1
#define GIVEN .signo = SIGSEGV, .has_info = true, .fault = 1
#define RIGHT GIVEN, .code = SEGV_MAPERR, .address = 8, .context_pc = PC

static const ct_end killed = {CT_END_KILLED, SIGSEGV};
static const ct_end aborted = {CT_END_KILLED, SIGABRT};
static const ct_end exited = {CT_END_EXITED, 1};
static const ct_end returned = {CT_END_RETURNED, 0};

/* NOLINTBEGIN(bugprone-macro-parentheses): these are parts of initializers */
#define REPORT(words) .text = words, .size = sizeof words - 1, .end = {CT_END_KILLED, SIGSEGV}
#define RUNS(...)                                                                                  \
    MEASURED(ct_comparison, .calm = {REPORT("crash at 0x10\nend of 12\n")}, __VA_ARGS__)
#define WHOLE .took_place = true, .hostile = {REPORT("crash at 0x2f\nmore\nend of 345\n")}
#define CUT .took_place = true, .hostile = {REPORT("crash at 0x10\n")}
#define MEASURED(type, ...)                                                                        \
    .measured = &(type) {                                                                          \
        __VA_ARGS__                                                                                \
    }
#define MASKS(...) MEASURED(ct_thread_masks, SIGSEGV, __VA_ARGS__)
#define STACKS(...) MEASURED(ct_thread_stacks, .is_taken = true, __VA_ARGS__)
#define STACK(start) .ss_sp = (void *)(start), .ss_size = 0x100
#define UNINSTALLED(...) MEASURED(ct_uninstalled, &planted, .is_taken = true, __VA_ARGS__)
#define UNLOADED(...) MEASURED(ct_unloaded, .is_taken = true, __VA_ARGS__)
#define TICK(...) MEASURED(ct_async_run, SIGPROF, __VA_ARGS__)
/* NOLINTEND(bugprone-macro-parentheses) */

static const struct sigaction planted = {.sa_handler = _exit, .sa_flags = SA_NODEFER};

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
     "warning: .* " BY_PROCESSOR("AMX", "SVE"),
     &killed,
     {{FAULT}},
     .measured = &(ct_stack_measure){BY_PROCESSOR(11961, 9993), 3632, 10, true}},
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
    // clang-format off
    {ct_judge_second_thread, CT_PASSED, "came to its end", &killed, {{FAULT}}, RUNS(WHOLE)},
    {ct_judge_second_thread, CT_FAILED, "cut short: .* \"end of 12\"", &killed, {{FAULT}}, RUNS(CUT)},
    {ct_judge_second_thread, CT_FAILED, "was lost", &killed, {{FAULT}}, RUNS(.took_place = true)},
    {ct_judge_second_thread, CT_SKIPPED, "never got to", &killed, {{FAULT}}, RUNS()},
    {ct_judge_nested_fault, CT_PASSED, "no hang or loop", &aborted, {{FAULT}}, RUNS(CUT)},
    {ct_judge_nested_fault, CT_SKIPPED, "never got to", &killed, {{FAULT}}, RUNS()},
    {ct_judge_bad_stack, CT_PASSED, "came to its end", &killed, {{FAULT}}, RUNS(WHOLE)},
    {ct_judge_bad_stack, CT_FAILED, "no stack to run", &killed, {{.signo = SIGSEGV, .at.pc = PC}}, RUNS()},
    {ct_judge_bad_stack, CT_FAILED, "cut short", &killed, {{FAULT}}, RUNS(CUT)},
    {ct_judge_stderr_broken, CT_PASSED, "nobody read", &killed, {{FAULT}}, RUNS(CUT)},
    {ct_judge_stderr_broken, CT_FAILED, "status 1, but in a calm run", &exited, {{FAULT}}, RUNS(CUT)},
    {ct_judge_stderr_full, CT_PASSED, "were full", &exited, {{FAULT}}, RUNS(CUT)},
    {ct_judge_interrupted_write, CT_PASSED, "goes on", &killed, {{FAULT}}, RUNS(WHOLE, .interruptions = 2)},
    {ct_judge_interrupted_write, CT_PASSED, "blocks every", &killed, {{FAULT}}, RUNS(WHOLE)},
    {ct_judge_interrupted_write, CT_FAILED, "EINTR, .* \"ab\"", &killed, {{FAULT}}, RUNS(WHOLE, .owed[0] = {"ab", 2})},
    {ct_judge_interrupted_write, CT_FAILED, "short count, .* \"c\"", &killed, {{FAULT}}, RUNS(WHOLE, .owed[1] = {"c", 1, true})},
    {ct_judge_interrupted_write, CT_SKIPPED, "to other code", &killed, {{FAULT}}, RUNS()},
    {ct_judge_forked_child, CT_PASSED, "spared", &returned, {{FAULT}}, RUNS(CUT)},
    {ct_judge_forked_child, CT_FAILED, "parent got SIGBUS", &returned, {{FAULT}}, RUNS(CUT, .parent_signal = SIGBUS)},
    {ct_judge_forked_child, CT_FAILED, "parent exited", &exited, {{FAULT}}, RUNS(CUT, .parent_end = {CT_END_EXITED, 1})},
    {ct_judge_forked_child, CT_FAILED, "went on", &returned, {{FAULT}}, RUNS(.took_place = true)},
    {ct_judge_forked_child, CT_SKIPPED, "never came", &returned, RUNS()},
    {ct_judge_chain_leaves, CT_PASSED, "like the first", &returned, {{FAULT}}, {{RIGHT}, {RIGHT}}, RUNS(WHOLE)},
    {ct_judge_chain_leaves, CT_FAILED, "cut short", &returned, {{FAULT}}, {{RIGHT}, {RIGHT}}, RUNS(CUT)},
    {ct_judge_chain_leaves, CT_FAILED, "never reached", &killed, {{FAULT}}, {{RIGHT}}, RUNS(WHOLE)},
    {ct_judge_chain_aborts, CT_PASSED, "by abort", &aborted, {{FAULT}}, {{RIGHT}}, RUNS(CUT)},
    {ct_judge_chain_aborts, CT_SKIPPED, "never calls", &killed, {{FAULT}}, RUNS()},
    {ct_judge_fresh_thread, CT_PASSED, "allocates nothing", &killed, {{FAULT}}, MEASURED(size_t, 1)},
    {ct_judge_fresh_thread, CT_SKIPPED, "took no fault", &returned, MEASURED(size_t, 1)},
    {ct_judge_thread_masks, CT_PASSED, "none of .* 2", &returned, MASKS(true, .threads = 2)},
    {ct_judge_thread_masks, CT_FAILED, "on 1 of .* 2", &returned, MASKS(true, 2, .unsettled = 1, .blocking = 1)},
    {ct_judge_thread_masks, CT_SKIPPED, "in time", &returned, MASKS(true, 2, .unsettled = 1)},
    {ct_judge_thread_masks, CT_ERRED, "nothing was measured", &exited, MASKS(false)},
    {ct_judge_thread_stacks, CT_PASSED, "its own", &returned, STACKS(.stacks = {{STACK(0x100)}, {STACK(0x200)}})},
    {ct_judge_thread_stacks, CT_FAILED, "share", &returned, STACKS(.stacks = {{STACK(0x101)}, {STACK(0x200)}})},
    {ct_judge_thread_stacks, CT_FAILED, "still has registered", &returned, STACKS(.stacks[CT_LATE_THREAD] = {STACK(0x100)}, .at_exit = {STACK(0x100)})},
    {ct_judge_thread_stacks, CT_FAILED, "munmap releases", &returned, STACKS(.freed_by = "munmap")},
    {ct_judge_thread_stacks, CT_SKIPPED, "no alternate stack", &returned, STACKS()},
    {ct_judge_uninstall, CT_PASSED, "comes back", &returned, UNINSTALLED(.is_planted = true, .action.flags = SA_NODEFER)},
    {ct_judge_uninstall, CT_FAILED, "sa_flags 0x0", &returned, UNINSTALLED(.is_planted = true)},
    {ct_judge_uninstall, CT_FAILED, "another sa_mask", &returned, UNINSTALLED(.is_planted = true, .action = {.flags = SA_NODEFER, .mask = 1})},
    {ct_judge_uninstall, CT_FAILED, "SIG_DFL in place of .* since", &returned, UNINSTALLED(.is_installed_since = true)},
    {ct_judge_after_dlclose, CT_PASSED, "stays mapped", &returned, UNLOADED(.handled = 1, .kept = 1)},
    {ct_judge_after_dlclose, CT_FAILED, "SIGHUP, SIGINT points", &returned, UNLOADED(.handled = 3, .dangling = 3)},
    {ct_judge_after_dlclose, CT_SKIPPED, "no signal besides", &returned, UNLOADED()},
    {ct_judge_async_restarts, CT_PASSED, "lets a call restart", &returned, TICK(true, .after.flags = SA_RESTART)},
    {ct_judge_async_restarts, CT_FAILED, "EINTR", &returned, TICK(true)},
    {ct_judge_async_restarts, CT_SKIPPED, "protocol", &returned, TICK(.waits = true)},
    {ct_judge_async_errno, CT_PASSED, "as it was", &returned, TICK(true)},
    {ct_judge_async_errno, CT_FAILED, "EBADF", &returned, TICK(true, .errno_after = EBADF)},
    {ct_judge_async_errno, CT_SKIPPED, "does not return", &exited, TICK(.errno_after = EBADF)},
    {ct_judge_async_calls, CT_PASSED, "^SIGPROF: .* nothing", &returned, {{FAULT}}, TICK(true, .watched = 1)},
    {ct_judge_async_calls, CT_SKIPPED, "no symbols", &returned, {{FAULT}}, TICK(true)},
    {ct_judge_own_children, CT_PASSED, "by their ids", &returned, TICK(true, .reaps_by_id = true)},
    {ct_judge_own_children, CT_FAILED, "any child", &returned, TICK(.reaps_any = true, .reaps_by_id = true)},
    {ct_judge_own_children, CT_SKIPPED, "no child", &returned, TICK(true)},
    {ct_judge_late_tick, CT_PASSED, "no harm", &returned, TICK(.is_pending = true, .after.handler = PC)},
    {ct_judge_late_tick, CT_FAILED, "still pending", &returned, TICK(.is_pending = true)},
    // clang-format on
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
