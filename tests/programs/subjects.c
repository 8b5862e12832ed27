/* The built-in checks with a program as their subject. */
#include "programs/runs.h"

#include <stdio.h>

#define RIGHT (SUBJECTS "/libright.so")
#define CHAINING (SUBJECTS "/libchaining.so")

static void a_right_program_passes_or_is_skipped(void **state) {
    (void)state;
    process run = crashtest("--format=json", "--timeout=60", ("--mode=" MODE_DIVIDE ",sigsegv"),
                            ON_MARKER, "--", SHELL("\"$@\"; exit 0"), HOST, RIGHT, "install");
    assert_exit(&run, PASSES);
    json_t *report = report_parse(run.out);
    static const accepted_skip skips[] = {
        {"*/install-race", "needs --handler"},
        {"*/reinstall", "needs --handler"},
        {"*/after-dlclose", "only a library"},
        {"*/uninstall", "needs --uninstall"},
        {"sigsegv/thread-stacks", "needs --thread-init"},
        {"sigsegv/pkey", "protection key"},
        {"sigsegv/recovers-twice", "survives none"},
        {"*/interrupted-write", "leaves the writing to other code"}, /* the shell reports it */
#ifdef __aarch64__
        SKIPS_OF_AARCH64,
#endif
        {NULL, NULL},
    };
    assert_passed_or_accepted(report, skips);
    json_decref(report);
    process_free(&run);
}

static void a_wrong_program_fails_its_check(void **state) {
    (void)state;
    static const char *const rows[][4] = {
        {CHAINING, "never_chains", "--filter=sigsegv/chain-siginfo", "previous"},
        {CHAINING, "calls_twice", "--filter=sigsegv/chain-plain", "more than once"},
        {CHAINING, "exits_for_sig_dfl", "--filter=sigill/chain-default", "exited"},
        {CHAINING, "calls_sig_ign", "--filter=sigsegv/chain-ignore", "SIG_IGN called"},
        {CHAINING, "ignores_sa_mask", "--filter=sigbus/chain-mask", "not blocked"},
        {CHAINING, "ignores_resethand", "--filter=sigsegv/chain-resethand", "ran twice"},
        {CHAINING, "swallows", "--filter=sigtrap/sent", "swallowed"},
        {CHAINING, "dies_by_raise", "--filter=sigsegv/keeps-siginfo", "SI_TKILL"},
        {SUBJECTS "/libconduct.so", "loops", "--filter=sigsegv/null-read", "fault loop"},
        {SUBJECTS "/libcalls.so", "allocates", "--filter=sigill/safe-calls", "malloc"},
        {SUBJECTS "/libstacks.so", "has_no_stack", "--filter=*/overflow-handled", "never ran"},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        char pattern[128];
        (void)snprintf(pattern, sizeof pattern, "%s.*replay: .* --ready=stdout:READY -- .* %s",
                       rows[i][3], rows[i][1]);
        assert_command(FAILS, pattern, rows[i][2], ON_MARKER, "--", HOST, rows[i][0], rows[i][1]);
    }
}

static void what_cannot_be_shown_does_not_pass(void **state) {
    (void)state;
    assert_command(SKIPPED, "no handler", "--filter=sigill/chain-*", ON_MARKER, "--", HOST);
    assert_command(IN_ERROR, "never went in", "--filter=sigill/sent", "--", ACTOR);
    assert_command(REFUSED, "needs -- COMMAND", ON_MARKER);
    assert_command(REFUSED, "a run has one", HANDLER("right", "install"), "--", HOST);
}

static void a_baseline_accepts_known_failures(void **state) {
    (void)state;
#define WITH(symbol) "--filter=sigill/[sk]e*", ON_MARKER, "--", HOST, CHAINING, symbol
    assert_command(FAILS, "1 failed", "--format=json", "--output=known.json",
                   WITH("dies_by_raise"));
    assert_command(PASSES, "KNOWN", "--baseline=known.json", WITH("dies_by_raise"));
    assert_command(FAILS, "new failure", "--baseline=known.json", WITH("swallows"));
}

static void verbose_shows_who_handles_each_signal(void **state) {
    (void)state;
#define SURVEY "--verbose", "--filter=sigill/undefined-instruction", ON_MARKER, "--"
    assert_command(PASSES,
                   "SIGBUS +libchaining.so: on_signal +\\[SA_SIGINFO\\|SA_ONSTACK\\] +replaced "
                   "libright.so: on_signal\n",
                   SURVEY, SHELL("trap : USR2; \"$@\""), HOST, RIGHT, "install", CHAINING,
                   "dies_by_raise");
    assert_command(PASSES,
                   SIG_DIVIDE " +stripped\\+0x[0-9a-f]+ +\\[SA_SIGINFO\\] +replaced SIG_DFL",
                   SURVEY, STRIPPED_ACTOR, "handle=abort", "say=READY", "idle");
    assert_command(SKIPPED, SIG_DIVIDE " +SIG_DFL\n", SURVEY, ACTOR, "handle=abort", "exec",
                   "say=READY", "idle");
    assert_command(IN_ERROR, "cannot be listed: the fault never went in", SURVEY, ACTOR);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_right_program_passes_or_is_skipped),
        cmocka_unit_test(a_wrong_program_fails_its_check),
        cmocka_unit_test(what_cannot_be_shown_does_not_pass),
        scratch_test(a_baseline_accepts_known_failures),
        cmocka_unit_test(verbose_shows_who_handles_each_signal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
