/* Every flag of run holds when it should, fails when it should, and refuses what makes no sense. */
#include "programs/runs.h"

#include <sys/stat.h>

#define REPORTS "--", ACTOR, "handle=report", "warn=careful", "null-write"

static void each_flag_holds_and_fails(void **state) {
    (void)state;
    static const char *const rows[][3] = {
        {"--expect-signal=segv", "--expect-signal=SIGABRT", "expected SIGABRT, but saw SIGSEGV"},
        {"--expect-signal=11", "--expect-signal=8", "expected SIGFPE"},
        {"--expect-code=maperr", "--expect-code=SEGV_ACCERR", "expected SEGV_ACCERR"},
        {"--expect-code=1", ("--expect-code=" CODE_DIVIDE), "expected " SIG_DIVIDE},
        {"--expect-address=0", "--expect-address=0x10", "expected address 0x10"},
        {"--expect-function=write_null", "--expect-function=main", "in \"main\""},
        {"--expect-handler=on_fault", "--expect-handler=absent", "absent, which is not among"},
        {"--expect-killed-by=Abrt", "--expect-killed-by=SIGSEGV", "was killed by SIGABRT"},
        {"--expect-death", "--expect-exit=134", "was killed by SIGABRT"},
        {"--expect-stdout=^reported$", "--expect-stdout=careful", "stdout to match"},
        {"--expect-stderr=care", "--expect-stderr=reported", "stderr to match"},
        {"--expect-file=*.log:fatal", "--expect-file=*.log:calm", "report.log does not"},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        assert_run(PASSES, "SIGSEGV.*killed by SIGABRT", rows[i][0], REPORTS);
        assert_run(FAILS, rows[i][2], rows[i][1], REPORTS);
    }
    assert_run(FAILS, "marker", "--expect-in-markers", REPORTS);
    assert_run(FAILS, "there was none", "--expect-sanitizer=overflow", REPORTS);
}

static void handlers_have_an_order(void **state) {
    (void)state;
#define OUTER "--expect-handler=on_fault"
#define INNER "--expect-handler=write_report"
    assert_run(PASSES, "SIGABRT", OUTER, INNER, REPORTS);
    assert_run(FAILS, "did not run after", INNER, OUTER, REPORTS);
}

static void a_resume_must_be_exact(void **state) {
    (void)state;
    assert_run(PASSES, "SIGILL", "--expect-resumes", "--", ACTOR, "handle=skip", "undefined");
    assert_run(FAILS, "resume", "--expect-resumes", "--", ACTOR, "handle=abort", "undefined");
    ON_X86_64(assert_run(FAILS, "next instruction is 3 bytes on", "--expect-resumes",
                         "--crash=int-overflow", ON_MARKER, "--", ACTOR, "handle=skip", "say=READY",
                         "idle"));
}

/* So that one suite serves both processors. */
static void another_processors_fault_is_a_skip(void **state) {
    (void)state;
    assert_run(SKIPPED, BY_PROCESSOR("x86-64 has no", "does not fault on AArch64"),
               BY_PROCESSOR("--crash=pointer-auth", "--crash=int-div"), "--expect-death", ON_MARKER,
               "--", ACTOR, "say=READY", "idle");
}

/* On AArch64, libunwind does the walk only where no return address is signed. */
static void a_backtrace_shows_both_sides_of_the_signal_frame(void **state) {
    (void)state;
    const char *const programs[] = {ACTOR, ON_AARCH64((PROGRAMS "/unsigned"))};
    for (size_t i = 0; i < sizeof programs / sizeof *programs; i++)
        assert_run(
            FAILS,
            "#[0-9]+ +on_fault [^\n]*\n +#[0-9]+ +<signal handler called>\n +#[0-9]+ +divide ",
            "--expect-exit=0", "--", programs[i], "handle=exit", "divide");
}

static void a_program_that_does_not_crash_fails(void **state) {
    (void)state;
    assert_run(FAILS, "exited with status 0", "--expect-death", "--", ACTOR);
    assert_run(FAILS, "to die", "--expect-stdout=hello", "--", ACTOR, "say=hello");
    assert_run(FAILS, "no fault", "--expect-signal=segv", "--", ACTOR, "exit=139");
    assert_run(PASSES, "status 0", "--expect-exit=0", "--", ACTOR);
}

static void survived_faults_are_not_its_crash(void **state) {
    (void)state;
#define PROBES "--", ACTOR, "handle=abort", "probe"
    assert_run(FAILS, "not recovered from", "--expect-signal=segv", PROBES, "exit=1");
    assert_run(FAILS, "saw " SIG_DIVIDE, "--expect-signal=segv", PROBES, "divide");
    assert_run(PASSES, SIG_DIVIDE, ("--expect-signal=" SIG_DIVIDE), PROBES, "prober", "divide");
    assert_run(PASSES, "status 7", ("--expect-signal=" SIG_DIVIDE), "--expect-exit=7", "--", ACTOR,
               "handle=exit", "prober", "divide");
}

static void a_hang_or_a_loop_fails(void **state) {
    (void)state;
    assert_run(FAILS, "hang", "--expect-signal=segv", BRIEFLY, "--", ACTOR, "handle=hang",
               "null-write");
    assert_run(FAILS, "fault loop", "--crash=null-write", "--expect-signal=segv", ON_MARKER, "--",
               ACTOR, "handle=return", "say=READY", "idle");
}

static void bad_usage_is_refused(void **state) {
    (void)state;
    static const char *const rows[][3] = {
        {"--crash=abort", "--scratch", "nothing is expected"},
        {"--crash=nul-write", "--expect-death", "knows no 'nul-write'.* null-write"},
        {"--crash=abort", ("--crash=" CRASH_DIVIDE), "given twice"},
        {"--ready=soon", "--expect-death", "takes quiet, stdout:REGEX"},
        {"--ready=stdout:(", "--expect-death", "bad regular expression"},
        {ON_MARKER, "--expect-death", "no crash is named"},
        {"--expect-signal=term", "--scratch", "expect-killed-by"},
        {"--expect-signal=SIGSEV", "--scratch", "takes a signal"},
        {"--expect-code=none", "--scratch", "takes a code"},
        {"--expect-address=-1", "--scratch", "takes an address"},
        {"--expect-exit=256", "--scratch", "from 0 to 255"},
        {"--expect-file=log", "--scratch", "GLOB:REGEX"},
        {"--expect-stderr=", "--scratch", "any output would match"},
        {"--expect-exit=0", "--expect-death", "expect-exit and expect-death cannot both"},
        {"--expect-exit=1", "--expect-killed-by=9", "cannot both hold"},
        {("--expect-signal=" SIG_DIVIDE), "--expect-code=maperr", "different signals"},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        assert_run(REFUSED, rows[i][2], rows[i][0], rows[i][1], "--", ACTOR);
}

static void a_command_that_cannot_run_never_passes(void **state) {
    (void)state;
    assert_run(REFUSED, "needs a program", "--expect-death");
    assert_run(REFUSED, "no such command", "--expect-death", "--", "./absent");
    assert_command(REFUSED, "no such command", "--", "crashtest-absent");
    write_file("script", "#!/absent/interpreter\n");
    assert_run(REFUSED, "Permission denied", "--expect-death", "--", "./script");
    assert_int_equal(chmod("script", 0700), 0);
    assert_run(IN_ERROR, "cannot run .*script", "--expect-death", "--", "./script");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(each_flag_holds_and_fails),
        scratch_test(handlers_have_an_order),
        cmocka_unit_test(a_resume_must_be_exact),
        cmocka_unit_test(another_processors_fault_is_a_skip),
        cmocka_unit_test(a_program_that_does_not_crash_fails),
        cmocka_unit_test(a_backtrace_shows_both_sides_of_the_signal_frame),
        cmocka_unit_test(survived_faults_are_not_its_crash),
        cmocka_unit_test(a_hang_or_a_loop_fails),
        cmocka_unit_test(bad_usage_is_refused),
        scratch_test(a_command_that_cannot_run_never_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
