/* Recovered faults, faults in the program's own code, second faults, signals and failing calls. */
#include "programs/runs.h"

#define VM (PROGRAMS "/vm")
#define DELEGATOR (PROGRAMS "/delegator")
#define AFTER_MARKER "--after=stdout:READY"

static void faults_count_only_after_the_point(void **state) {
    (void)state;
    assert_run(PASSES, "counted: 40", AFTER_MARKER, "--expect-faults=40", "--expect-stdout=: 43,",
               "--", VM, "on=mend", "run=3", "say=READY", "run=40");
    assert_run(FAILS, "expected 41 to 50 faults, but counted 40", AFTER_MARKER,
               "--expect-faults=41..50", "--", SHELL("\"$@\" | cat"), VM, "on=mend", "run=3",
               "say=READY", "run=40");
    assert_run(PASSES, "", "--after=symbol:vm_add", "--expect-faults=2", "--", VM, "on=mend",
               "run=3", "run=2");
    assert_run(FAILS, "there was no fault", AFTER_MARKER, "--expect-recovery=retry", "--", VM,
               "on=mend", "run=1", "say=READY");
    assert_run(IN_ERROR, "before it reached stdout:READY", AFTER_MARKER, "--expect-faults=0", "--",
               VM);
}

static void the_count_agrees_with_the_handler(void **state) {
    (void)state;
    assert_run(PASSES, "", "--expect-faults=3", "--expect-stdout=deliveries: 3,", "--", VM,
               "on=mend", "stubborn=2", "run=1");
    assert_run(PASSES, "", "--expect-faults=1", "--expect-killed-by=segv", "--", VM, "on=default",
               "run=1");
}

static void each_recovery_is_told_from_the_others(void **state) {
    (void)state;
    const struct {
        const char *policy, *recovery, *function;
    } rows[] = {{"on=mend", "--expect-recovery=retry", "--expect-resumes-in=vm_store"},
                {"on=throw", "--expect-recovery=redirect", "--expect-resumes-in=vm_throw"},
                {"on=jump", "--expect-recovery=jump", "--expect-resumes-in=vm_interpret"}};
    for (size_t i = 0; i < 3; i++) {
        assert_run(PASSES, "", rows[i].recovery, rows[i].function, "--", VM, rows[i].policy,
                   "run=1");
        assert_run(FAILS, "expected the recovery to be.*expected the thread to resume in",
                   rows[(i + 1) % 3].recovery, rows[(i + 1) % 3].function, "--", VM, rows[i].policy,
                   "run=1");
    }
    assert_run(FAILS, "never went on", "--expect-recovery=retry", "--", VM, "on=default", "run=1");
}

static void a_fault_in_a_function_has_its_real_callers(void **state) {
    (void)state;
    const char *const crashes[] = {"--crash=null-write", ("--crash=" CRASH_OTHER), "--crash=abort",
                                   "--crash=breakpoint", "--crash=truncated-mmap"};
    for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++)
        assert_run(PASSES, "", crashes[i], "--at=vm_add", "--expect-function=vm_add",
                   "--expect-stdout=vm_add.*vm_interpret", "--expect-exit=71", "--", VM,
                   "on=report", "run");
    assert_run(PASSES, "", "--crash=assert", "--at=vm_add", "--expect-stdout=abort.*vm_add",
               "--expect-exit=71", "--", VM, "on=report", "run");
    assert_run(PASSES, "", "--crash=null-write", "--at=write", "--expect-function=write",
               "--expect-exit=71", "--", VM, "on=report", "say=hello");
    assert_run(PASSES, "", "--crash=null-call", "--at=vm_add", "--expect-function=vm_add",
               "--expect-killed-by=segv", "--", VM, "on=default", "run");
    assert_run(PASSES, "", "--crash=stack-overflow", "--at=vm_add",
               BY_PROCESSOR("--expect-stdout=vm_add.*vm_add", "--expect-stdout=vm_add"),
               "--expect-exit=71", "--", VM, "on=report", "run");
}

static void it_waits_for_readiness_and_says_if_it_never_comes(void **state) {
    (void)state;
    assert_run(PASSES, "", ("--crash=" CRASH_DIVIDE), "--at=vm_add", ON_MARKER, "--expect-exit=70",
               "--expect-recovery=redirect", "--", VM, "run", "on=throw", "say=READY", "run");
    assert_run(IN_ERROR, "before it reached symbol:vm_add", ("--crash=" CRASH_DIVIDE),
               "--at=vm_add", ON_MARKER, "--expect-death", "--", VM, "run", "say=READY");
    assert_run(IN_ERROR, "no loaded module has a symbol", ("--crash=" CRASH_DIVIDE), "--at=nowhere",
               "--expect-death", "--", VM);
}

static void the_function_goes_on_if_the_handler_recovers(void **state) {
    (void)state;
    assert_run(PASSES, "", ("--crash=" CRASH_DIVIDE), "--at=vm_add", "--expect-resumes",
               "--expect-exit=0", "--expect-stdout=deliveries: 1, sum: 42", "--", VM, "on=skip",
               "run");
    assert_run(PASSES, "", "--crash=read-only-write", "--at=vm_add", "--expect-recovery=retry",
               "--expect-stdout=deliveries: 3, sum: 42", "--", VM, "on=mend", "stubborn=2", "run");
    assert_run(PASSES, "", "--crash=null-write", "--at=vm_add", ON_MARKER, "--expect-faults=1",
               "--expect-exit=0", "--", VM, "on=skip", "adder", "adder", "say=READY", "await");
    assert_run(FAILS, "fault loop", ("--crash=" CRASH_DIVIDE), "--at=vm_add",
               "--expect-recovery=retry", "--", VM, "on=note", "adder", "idle");
    assert_run(FAILS, "wild jump", ("--crash=" CRASH_DIVIDE), "--at=vm_add", "--expect-exit=0",
               "--", VM, "on=overshoot", "run");
}

static void a_second_fault_is_not_the_handlers_own(void **state) {
    (void)state;
    assert_run(PASSES, "", ("--then=" CRASH_DIVIDE), "--then-at=vm_report", "--expect-exit=72",
               "--", VM, "on=report", "run=1");
    assert_run(PASSES, "blocked", "--crash=null-write", "--then=null-call",
               "--expect-killed-by=segv", "--", VM, "on=report", "idle");
    assert_run(PASSES, "", "--crash=null-write", "--at=vm_add", ("--then=" CRASH_DIVIDE),
               "--then-at=skip_instruction", "--expect-stdout=deliveries: 2, sum: 42", "--", VM,
               "on=skip", "run");
    assert_run(PASSES, "", ("--crash=" CRASH_DIVIDE), "--then=null-write", "--ready=symbol:vm_add",
               "--expect-resumes", "--expect-stdout=deliveries: 2, sum: 42", "--", VM, "on=skip",
               "run");
    assert_run(IN_ERROR, "never reached vm_throw", ("--then=" CRASH_DIVIDE), "--then-at=vm_throw",
               "--expect-death", "--", VM, "on=report", "run=1");
    assert_run(IN_ERROR, "no handler ran", ("--then=" CRASH_DIVIDE), "--expect-death", "--", VM,
               "run=1");
}

static void a_second_fault_may_strike_a_worker(void **state) {
    (void)state;
    assert_run(PASSES, "", "--repeat=5", ("--then=" CRASH_DIVIDE), "--then-at=write_report",
               "--expect-signal=segv", ("--expect-killed-by=" SIG_DIVIDE), "--", DELEGATOR);
    assert_run(FAILS, "but saw SIGSEGV", ("--then=" CRASH_DIVIDE), "--then-at=write_report",
               ("--expect-signal=" SIG_DIVIDE), "--", DELEGATOR);
}

static void readiness_may_come_inside_a_handler(void **state) {
    (void)state;
    assert_run(PASSES, SIG_DIVIDE, ("--crash=" CRASH_DIVIDE), "--ready=symbol:vm_report",
               "--expect-exit=72", "--", VM, "on=report", "run=1");
}

static void any_signal_can_be_sent(void **state) {
    (void)state;
    assert_run(PASSES, "survived the signal", "--send=usr1", ON_MARKER, "--expect-signal=usr1",
               "--expect-handler=vm_handler", "--expect-recovery=next", "--expect-stdout=noted",
               "--", VM, "on=note", "say=READY", "idle");
    assert_run(PASSES, "", "--send=SIGRTMIN+1", "--expect-killed-by=35", "--", VM, "idle");
    assert_run(PASSES, "", "--send=kill", "--expect-killed-by=kill", "--", VM, "idle");
    assert_run(PASSES, "", "--send=hup", ON_MARKER, "--expect-exit=0", "--", VM, "sigwait=1");
    assert_run(FAILS, "killed by SIGTERM", "--send=term", "--expect-exit=143", "--", VM, "idle");
}

static void a_call_fails_from_the_fault_on(void **state) {
    (void)state;
    assert_run(PASSES, "never made: mkdirat\\)", "--fail-call=openat:ENOSPC",
               "--fail-call=mkdirat:eio", "--expect-stdout=^ENOSPC", "--", VM, "on=report",
               "run=1");
    assert_run(PASSES, "", "--fail-call=mmap:ENOMEM", "--then=truncated-mmap",
               "--then-at=vm_report", "--expect-exit=72", "--", VM, "on=report", "run=1");
    assert_run(PASSES, "", "--fail-call=write:EDOM", "--expect-exit=33", "--expect-stdout=before",
               "--", SHELL("\"$@\" | cat"), VM, "on=report", "say=before", "run=1");
}

static void a_reporter_may_attach(void **state) {
    (void)state;
    const char *const styles[] = {"reporter=clone", "reporter=fork", "reporter=server",
                                  "reporter=forgetful"};
    for (size_t i = 0; i < sizeof styles / sizeof *styles; i++)
        assert_run(PASSES, "", "--expect-stdout=dumped", "--expect-function=vm_store",
                   "--expect-killed-by=segv", "--", VM, styles[i], "adder", "on=dump", "run=1");
    assert_run(PASSES, "", "--expect-stdout=dumped", "--expect-killed-by=kill", "--",
               SHELL("\"$@\"; true"), VM, "reporter=killer", "on=dump", "run=1");
    assert_run(PASSES, "", "--expect-stdout=dumped.*dumped", "--expect-faults=2",
               "--expect-recovery=retry", "--", VM, "reporter=server", "on=dump-and-mend", "run=2");
    assert_run(PASSES, "", "--expect-stdout=dumped", "--expect-exit=0", "--", VM, "reporter=fork",
               "dump");
    assert_run(FAILS, "died of its own fault", "--expect-stdout=dumped", "--", VM, "reporter=clone",
               "on=dump-and-crash", "run=1");
}

static void a_suite_has_the_same_keys(void **state) {
    (void)state;
    assert_shell("mkdir in && echo 'exit 7' > in/script && cat > in/s.yaml <<'END'\n"
                 "defaults: {crash: " CRASH_DIVIDE ", at: vm_add}\n"
                 "scenarios:\n"
                 "  - {name: a, command: ['" PROGRAMS "/vm', on=report, run], then: null-write,\n"
                 "     then-at: vm_report, fail-call: ['write:EIO', 'read:EIO'], expect-exit: 72}\n"
                 "  - {name: b, command: [sleep, 99], send: TERM, expect-killed-by: TERM}\n"
                 "END\n"
                 "echo 'scenarios: [{name: c, command: [sh], stdin: script, scratch: true,"
                 " expect-exit: 7}]' > in/t.yaml");
    assert_command(PASSES, "3 passed", "suite", "in/s.yaml", "in/t.yaml");
    assert_run(FAILS, "replay: .*--stdin=in/script", "--stdin=in/script", "--expect-exit=0", "--",
               "sh");
}

static void a_panic_is_not_a_finding(void **state) {
    (void)state;
    assert_run(PASSES, "", "--expect-exit=2", "--",
               SHELL("echo 'panic: runtime error: index out of range' >&2; exit 2"));
}

static void bad_values_are_refused(void **state) {
    (void)state;
    const char *const rows[][2] = {{"--expect-faults=3..2", "smaller first"},
                                   {"--expect-recovery=fatal", "next, retry"},
                                   {"--after=quiet", "stdout:REGEX"},
                                   {"--at=main", "no crash"},
                                   {"--then-at=main", "no then"},
                                   {"--fail-call=opn:EIO", "no system call 'opn'"},
                                   {"--fail-call=read:EOI", "no error"},
                                   {"--fail-call=exit_group:EIO", "cannot"},
                                   {"--stdin=missing", "No such file"},
                                   {"--expect-signal=term", "is none"}};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        assert_run(REFUSED, rows[i][1], rows[i][0], "--expect-death", "--", VM);
    assert_run(REFUSED, "nothing is expected", "--then=abort", "--", VM);
    assert_run(REFUSED, "cannot both hold", "--expect-resumes", "--expect-recovery=jump", "--", VM);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faults_count_only_after_the_point),
        cmocka_unit_test(the_count_agrees_with_the_handler),
        cmocka_unit_test(each_recovery_is_told_from_the_others),
        cmocka_unit_test(a_fault_in_a_function_has_its_real_callers),
        cmocka_unit_test(it_waits_for_readiness_and_says_if_it_never_comes),
        cmocka_unit_test(the_function_goes_on_if_the_handler_recovers),
        cmocka_unit_test(a_second_fault_is_not_the_handlers_own),
        cmocka_unit_test(a_second_fault_may_strike_a_worker),
        cmocka_unit_test(readiness_may_come_inside_a_handler),
        cmocka_unit_test(any_signal_can_be_sent),
        cmocka_unit_test(a_call_fails_from_the_fault_on),
        cmocka_unit_test(a_reporter_may_attach),
        scratch_test(a_suite_has_the_same_keys),
        cmocka_unit_test(a_panic_is_not_a_finding),
        scratch_test(bad_values_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
