/* The command leaves nothing behind, and needs nothing special from its caller. */
#include "support/command.h"
#include "support/scratch.h"

#include <grp.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NOBODY = 65534, CANNOT_PREPARE = 126, AT_ONCE = 0, WATCHDOG_MS = 60000 };

/* Every descendant inherits the pipe, so it hangs up only when the last of them is gone. */
static void assert_nothing_outlives(int signo, int patience_ms) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    char variable[32];
    (void)snprintf(variable, sizeof variable, "SUBJECT_FD=%d", ends[1]);
    process run = process_start(
        (launch){.argv = WORDS(CRASHTEST, HANDLER("conduct", "hangs_with_daemon"),
                               "--filter=sigsegv/null-*", "--jobs=2", "--timeout=200"),
                 .environment = WORDS(variable)});
    close(ends[1]);
    for (int daemons = 0; daemons < 2; daemons++)
        assert_int_equal(read(ends[0], &(char){0}, 1), 1);
    /* A terminal signals the whole group. */
    assert_int_equal(kill(signo == SIGINT ? -run.id : run.id, signo), 0);
    process_finish(&run);
    assert_int_equal(run.killed_by, signo);
    struct pollfd hang_up = {.fd = ends[0]};
    assert_int_equal(poll(&hang_up, 1, patience_ms), 1);
    assert_int_equal(hang_up.revents, POLLHUP);
    close(ends[0]);
    process_free(&run);
}

static void ctrl_c_and_sigterm_leave_no_child(void **state) {
    (void)state;
    assert_nothing_outlives(SIGINT, AT_ONCE);
    assert_nothing_outlives(SIGTERM, AT_ONCE);
}

static void sigkill_leaves_no_child(void **state) {
    (void)state;
    assert_nothing_outlives(SIGKILL, WATCHDOG_MS);
}

static void as_pid_1_a_signal_still_ends_the_run(void **state) {
    (void)state;
#define AS_PID_1 "unshare", "--map-root-user", "--pid", "--fork", "--mount-proc"
    process trial = process_run((launch){.argv = WORDS(AS_PID_1, "true")});
    bool is_allowed = trial.exit_status == 0;
    process_free(&trial);
    if (!is_allowed) {
        print_message("this user may not make a pid namespace\n");
        skip();
    }
    static const struct {
        const char *name;
        int signo;
    } endings[] = {{"TERM", SIGTERM}, {"INT", SIGINT}, {"HUP", SIGHUP}};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        process run = process_run(
            (launch){.argv = WORDS(AS_PID_1, "/usr/bin/env", "--default-signal", CRASHTEST, "run",
                                   "--timeout=200", "--expect-exit=0", "--", "sh", "-c",
                                   "kill -$0 1; sleep 600", endings[i].name)});
        assert_exit(&run, 128 + endings[i].signo);
        assert_string_equal(run.out, "");
        process_free(&run);
    }
}

static void allow_cores(void) {
    struct rlimit limit;
    getrlimit(RLIMIT_CORE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_CORE, &limit);
}

static bool a_crash_leaves_a_core_here(void) {
    char *pattern = read_file("/proc/sys/kernel/core_pattern");
    bool is_local = pattern[0] != '|' && pattern[0] != '/' && pattern[0] != '@';
    free(pattern);
    if (!is_local)
        return false;
    process shell =
        process_run((launch){.argv = WORDS("sh", "-c", "kill -SEGV $$"), .prepare = allow_cores});
    process_free(&shell);
    return scratch_count() > 0;
}

static void no_core_is_written(void **state) {
    (void)state;
    if (!a_crash_leaves_a_core_here())
        skip();
    assert_int_equal(mkdir("empty", 0700) || chdir("empty"), 0);
    process run = process_run((launch){
        .argv = WORDS(CRASHTEST, "--filter=*/null-*", "--filter=*/abort", "--filter=*-default"),
        .environment = WORDS("CRASHTEST_CORES"),
        .prepare = allow_cores});
    assert_exit(&run, 0);
    assert_int_equal(scratch_count(), 0);
    process_free(&run);
}

static void give_up_root(void) {
    if (geteuid() == 0 && (setgroups(0, NULL) != 0 || setgid(NOBODY) != 0 || setuid(NOBODY) != 0))
        _exit(CANNOT_PREPARE);
}

/* Root may trace and read any process, which would hide a child that is closed to its parent. */
static void an_ordinary_user_sees_as_much(void **state) {
    (void)state;
    process copy = process_run(
        (launch){.argv = WORDS("install", "-m755", CRASHTEST, (SUBJECTS "/libchaining.so"), ".")});
    assert_exit(&copy, 0);
    process_free(&copy);
    assert_int_equal(chmod(".", 0755), 0);
    process run = process_run(
        (launch){.argv = WORDS("./crashtest", "--handler=./libchaining.so:calls_sig_ign",
                               "--format=json", ("--mode=" MODE_DIVIDE), "--skip=*/advance"),
                 .prepare = give_up_root});
    if (run.exit_status == CANNOT_PREPARE) {
        process_free(&run);
        skip();
        return;
    }
    assert_exit(&run, 1);
    json_t *report = report_parse(run.out);
    assert_verdict(report_case(report, MODE_DIVIDE "/" CRASH_DIVIDE), "pass",
                   "`" DIVIDE_MNEMONIC " .*resumed");
    assert_verdict(report_case(report, MODE_DIVIDE "/registers"), "pass",
                   BY_PROCESSOR("^10 divides", "^[0-9]+ traps"));
    assert_verdict(report_case(report, MODE_DIVIDE "/chain-siginfo"), "pass", CODE_OTHER);
    assert_verdict(report_case(report, MODE_DIVIDE "/chain-ignore"), "fail", "backtrace.*right_");
    json_decref(report);
    process_free(&run);
}

static void be_a_careless_caller(void) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    (void)signal(SIGCHLD, SIG_IGN);
    (void)signal(SIGSEGV, SIG_IGN);
    close(STDIN_FILENO);
    close(STDERR_FILENO);
}

static void inherited_signals_and_closed_streams_change_nothing(void **state) {
    (void)state;
    process run = process_run((launch){
        .argv = WORDS(CRASHTEST, HANDLER("right", "install"), "--filter=sigsegv/chain-default"),
        .prepare = be_a_careless_caller});
    assert_exit(&run, 0);
    assert_matches(run.out, "killed by the original SIGSEGV");
    process_free(&run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ctrl_c_and_sigterm_leave_no_child),
        cmocka_unit_test(sigkill_leaves_no_child),
        cmocka_unit_test(as_pid_1_a_signal_still_ends_the_run),
        scratch_test(no_core_is_written),
        scratch_test(an_ordinary_user_sees_as_much),
        cmocka_unit_test(inherited_signals_and_closed_streams_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
