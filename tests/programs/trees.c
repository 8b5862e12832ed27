/* Wrappers, pipelines, forks and execs are followed, and none of their processes is left. */
#include "programs/runs.h"

#include <grp.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NOBODY = 65534, CANNOT_PREPARE = 126, AT_ONCE = 0, WATCHDOG_MS = 60000 };

#define INJECTED ("--crash=" CRASH_DIVIDE), "--expect-killed-by=abrt", "--expect-stdout=reported"
#define IDLES ACTOR, "handle=report", "say=READY", "idle"

static void the_program_is_judged_and_not_its_wrapper(void **state) {
    (void)state;
    static const char *const scripts[] = {
        "exec \"$@\"",        "\"$@\"; exit 0",    "(\"$@\"; exit 3); exit 4",
        "\"$@\" & wait",      "\"$@\" & exit 0",   "\"$@\" | cat",
        "\"$@\" | cat | cat", "timeout 60 \"$@\"", "echo READY | \"$@\"",
    };
    for (size_t i = 0; i < sizeof scripts / sizeof *scripts; i++) {
        assert_run(PASSES, "\\(actor\\)", INJECTED, ON_MARKER, "--", SHELL(scripts[i]), IDLES);
        assert_run(PASSES, SIG_DIVIDE ".*SIGABRT", ("--expect-signal=" SIG_DIVIDE),
                   "--expect-killed-by=abrt", "--", SHELL(scripts[i]), ACTOR, "handle=abort",
                   "divide");
    }
    assert_run(PASSES, "\\(actor\\)", INJECTED, "--", SHELL("\"$@\" | cat; exit 0"), IDLES);
    assert_run(FAILS, "killed by SIGABRT", "--expect-exit=0", "--", SHELL("\"$@\"; exit 0"), ACTOR,
               "abort");
}

static void forks_execs_and_daemons_are_followed(void **state) {
    (void)state;
    static const char *const kinds[] = {"--ready=quiet", ON_MARKER, "--ready=symbol:milestone"};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        assert_run(PASSES, "SIGABRT", INJECTED, kinds[i], "--", ACTOR, "exec", "fork", "thread=t",
                   "exec", "daemonise", "handle=report", "say=READY", "milestone", "idle");
    assert_run(PASSES, "SIGSEGV", "--expect-killed-by=segv", "--", ACTOR, "daemonise",
               "null-write");
}

/* The wrapper exits with 1 once the program has faulted and is stuck in its handler. */
static void a_wrappers_death_does_not_hide_a_hang(void **state) {
    (void)state;
    assert_run(FAILS, "hang", "--expect-signal=segv", "--timeout=0.5", "--",
               SHELL("\"$@\" >out & until test -s out; do :; done; exit 1"), ACTOR, "handle=hang",
               "null-write");
}

/* Every descendant inherits the pipe, so it hangs up only when the last of them is gone. */
static void assert_nothing_is_left(const char *command, const char *flag, int signo) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    char step[32];
    (void)snprintf(step, sizeof step, "leave-daemon=%d", ends[1]);
    process run =
        process_start((launch){.argv = WORDS(CRASHTEST, command, flag, "--scratch", "--timeout=200",
                                             "--", ACTOR, step, signo ? "spin" : "idle"),
                               .environment = WORDS("TMPDIR=.")});
    close(ends[1]);
    assert_int_equal(read(ends[0], &(char){0}, 1), 1);
    assert_int_equal(signo ? kill(-run.id, signo) : 0, 0);
    process_finish(&run);
    assert_int_equal(run.killed_by, signo);
    struct pollfd hang_up = {.fd = ends[0]};
    assert_int_equal(poll(&hang_up, 1, signo == SIGKILL ? WATCHDOG_MS : AT_ONCE), 1);
    assert_int_equal(scratch_count(), 0);
    close(ends[0]);
    process_free(&run);
}

static void no_process_or_folder_is_left(void **state) {
    (void)state;
    assert_nothing_is_left("--jobs=1", "--filter=sigsegv/null-write", 0);
    const int signals[] = {SIGINT, SIGKILL};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        assert_nothing_is_left("run", "--expect-death", signals[i]);
        assert_nothing_is_left("--verbose", "--mode=sigill", signals[i]);
    }
}

static void give_up_root(void) {
    if (geteuid() == 0 && (setgroups(0, NULL) != 0 || setgid(NOBODY) != 0 || setuid(NOBODY) != 0))
        _exit(CANNOT_PREPARE);
}

static void an_ordinary_user_can_do_it_all(void **state) {
    (void)state;
    assert_shell("install -m755 '" CRASHTEST "' '" PROGRAMS "/actor' . && chmod 777 .");
    process run = process_run((launch){
        .argv = WORDS("./crashtest", "run", INJECTED, ON_MARKER, "--scratch", "--timeout=60",
                      "--expect-handler=on_fault", "--expect-file=*.log:fatal", "--",
                      SHELL("mkdir -p a/b; chmod 0 a; \"$CRASHTEST_ORIGIN/actor\" \"$@\" | cat"),
                      "handle=report", "say=READY", "idle"),
        .environment = WORDS("TMPDIR=."),
        .prepare = give_up_root});
    bool is_prepared = run.exit_status != CANNOT_PREPARE;
    if (is_prepared)
        assert_exit(&run, PASSES);
    process_free(&run);
    if (!is_prepared)
        skip();
    assert_int_equal(scratch_count(), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_program_is_judged_and_not_its_wrapper),
        scratch_test(forks_execs_and_daemons_are_followed),
        scratch_test(a_wrappers_death_does_not_hide_a_hang),
        scratch_test(no_process_or_folder_is_left),
        scratch_test(an_ordinary_user_can_do_it_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
