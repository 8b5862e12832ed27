/* The command line: help, choosing cases, exit statuses, and what bad usage is told. */
#include "support/command.h"
#include "support/scratch.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define MODES "sigfpe sigsegv sigbus sigill sigtrap sigabrt sigsys"
#define OPTIONS "--mode.*--handler.*--filter.*--skip.*--timeout.*--repeat.*--jobs.*--format"

static void assert_refused(process run, const char *pattern) {
    assert_exit(&run, 2);
    assert_string_equal(run.out, "");
    assert_matches(run.err, "^crashtest: [^\n]*\n$");
    assert_matches(run.err, pattern);
    process_free(&run);
}

static void assert_prints(process run, int status, const char *pattern) {
    assert_exit(&run, status);
    assert_matches(run.out, pattern);
    assert_string_equal(run.err, "");
    process_free(&run);
}

static void help_and_version_go_to_stdout(void **state) {
    (void)state;
    assert_prints(crashtest("--help"), 0, "crashtest list.*" OPTIONS ".*" MODES ".*77");
    assert_prints(crashtest("-h"), 0, "Usage:");
    assert_prints(crashtest("--version"), 0, "^crashtest [0-9]+\\.[0-9]+\\.[0-9]+\n$");
}

static void an_unknown_word_is_told_the_choices(void **state) {
    (void)state;
    assert_refused(crashtest("--mode=sigfpe,sigfoo"), "'sigfoo'.*" MODES);
    assert_refused(crashtest("--mode="), MODES);
    assert_refused(crashtest("--frobnicate"), "'--frobnicate'.*" OPTIONS);
    assert_refused(crashtest("--verb"), "'--verb'.*--verbose");
    assert_refused(crashtest("-x"), "'-x'.*" OPTIONS);
    assert_refused(crashtest("--format=xml"), "'xml'.*console json");
    assert_refused(crashtest("sigfpe"), "'sigfpe'.* list");
    assert_refused(crashtest("probe", "more"), "'more'");
    assert_refused(crashtest("--mode=\033[2J"), "'.x1b\\[2J'");
}

static void a_bad_value_is_refused(void **state) {
    (void)state;
    static const char *const bad[] = {"--timeout=0",
                                      "--timeout=-1",
                                      "--timeout=nan",
                                      "--timeout=1s",
                                      "--timeout=1e99",
                                      "--repeat=0",
                                      "--repeat=1.5",
                                      "--repeat=",
                                      "--jobs=0",
                                      "--jobs=-1",
                                      "--output=",
                                      "--handler=x",
                                      "--handler=x.so:",
                                      "--handler=:foo",
                                      "--verbose=1",
                                      "--timeout",
                                      "--repeat=99999999999999999999"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        char option[32];
        (void)snprintf(option, sizeof option, ": %.*s ", (int)strcspn(bad[i], "="), bad[i]);
        assert_refused(crashtest(bad[i]), option);
    }
    assert_refused(crashtest("--handler=a:b", "--handler=c:d"), "twice");
}

static void a_subject_that_cannot_load_gets_the_loaders_error(void **state) {
    (void)state;
    assert_refused(crashtest("--handler=./absent.so:install"), "absent.so: cannot open shared");
    assert_refused(crashtest(HANDLER("right", "absent")), "undefined symbol: absent");
    write_file("text.so", "no library\n");
    assert_refused(crashtest("--handler=./text.so:install"), "text.so: file too short");
    assert_int_equal(symlink(SUBJECTS "/libright.so", "here.so"), 0);
    assert_refused(crashtest("--handler=here.so:install"), "write \\./here\\.so");
}

static void choosing_nothing_is_bad_usage(void **state) {
    (void)state;
    assert_refused(crashtest("--filter=absent"), "'absent' matches no case");
    assert_refused(crashtest("--filter=sigfpe/*", "--filter=absent"), "'absent'");
    assert_refused(crashtest("--mode=sigill", "--filter=sigfpe/*"), "of the chosen modes");
    assert_refused(crashtest("--skip=*"), "leaves no case");
}

static void assert_names(process run, const char *pattern) {
    assert_exit(&run, 0);
    json_t *report = report_parse(run.out);
    char *names = report_names(report);
    assert_matches(names, pattern);
    free(names);
    json_decref(report);
    process_free(&run);
}

static void modes_filters_and_skips_choose_cases(void **state) {
    (void)state;
    assert_names(crashtest("--format=json", "--mode=sigtrap,sigill"),
                 "^(sigill/[a-z-]+ )+(sigtrap/[a-z-]+ )+$");
    assert_names(crashtest("--format", "json", "--filter=*/null-*", "--filter=*/abort",
                           "--skip=*-call", "--skip=absent"),
                 "^sigsegv/null-read sigsegv/null-write sigabrt/abort $");
}

static void list_names_every_case(void **state) {
    (void)state;
    assert_prints(crashtest("list", "--filter=sigill/undefined*"), 0,
                  "^sigill/undefined-instruction +execute " BY_PROCESSOR("ud2", "udf") "\n$");
    assert_names(
        crashtest("list", "--format=json"),
        BY_PROCESSOR(
            "^sigfpe/int-div sigfpe/int-overflow sigfpe/float-div sigfpe/float-overflow "
            "sigfpe/float-underflow sigfpe/float-invalid sigfpe/float-inexact sigfpe/x87-div "
            "sigfpe/advance sigfpe/registers .*"
            "sigsegv/null-read sigsegv/null-write sigsegv/null-call sigsegv/read-only-write "
            "sigsegv/exec-data sigsegv/non-canonical sigsegv/misaligned-sse "
            "sigsegv/privileged sigsegv/pkey sigsegv/stack-overflow "
            "sigsegv/thread-stack-overflow .*sigbus/truncated-mmap sigbus/alignment-check .*",
            "^sigfpe/int-div .*sigsegv/pointer-auth sigsegv/tag-mismatch .*"
            "sigbus/misaligned-exclusive sigbus/misaligned-pc .*") "sigill/undefined-instruction "
                                                                   ".*sigtrap/breakpoint "
                                                                   ".*sigabrt/abort "
                                                                   "sigabrt/assert "
                                                                   "sigabrt/double-free "
                                                                   "sigabrt/stack-smash "
                                                                   ".*sigsys/seccomp ");
}

static void an_audit_that_checked_no_handler_is_a_skip(void **state) {
    (void)state;
    const char *crasher = "--filter=sigill/undefined*";
    const char *nothing = HANDLER("right", "installs_nothing");
    const char *something = HANDLER("right", "install");
    assert_prints(crashtest(nothing, crasher), 77, "1 passed.*handles no signal");
    assert_prints(crashtest(nothing, "--mode=sigill"), 77, "[12] passed.*handles no signal");
    assert_prints(crashtest(crasher, "--", "sleep", "600"), 77, "1 passed.*handles no signal");
    assert_prints(crashtest(something, crasher), 0, "1 passed");
    assert_prints(crashtest(something, crasher, "--filter=sigusr2/dump"), 77,
                  "1 passed.*every selected check .* was skipped");
    assert_prints(process_run((launch){
                      .argv = WORDS(CRASHTEST, something, crasher, "--filter=sigill/chain-plain"),
                      .environment = WORDS("CRASHTEST_OBSERVER=recorder")}),
                  77, "1 passed.*every selected check .* was skipped");
    process run = crashtest(nothing, crasher, "--format=json");
    assert_exit(&run, 77);
    assert_matches(run.err, "handles no signal");
    process_free(&run);
}

/* The tables of verdicts cover the status of each verdict alone. */
static void the_worst_verdict_gives_the_status(void **state) {
    (void)state;
    assert_prints(
        crashtest(HANDLER("right", "install"), "--filter=sigill/undefined*", "--filter=copy/small"),
        0, "\n2 cases: 1 passed, 1 skipped");
    assert_prints(crashtest(HANDLER("chaining", "never_chains"), "--filter=sigill/undefined*",
                            "--filter=sigill/chain-plain"),
                  1, "\n2 cases: 1 passed, 1 failed");
    assert_prints(crashtest(HANDLER("setup", "exits_over_a_handler"), "--filter=sigill/undefined*",
                            "--filter=sigill/chain-plain"),
                  3, "\n2 cases: 1 passed, 1 in error");
    assert_prints(crashtest(HANDLER("setup", "exits_over_a_handler"),
                            "--filter=sigtrap/chain-plain", "--filter=sigill/chain-plain"),
                  1, "\n2 cases: 1 failed, 1 in error");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(help_and_version_go_to_stdout),
        cmocka_unit_test(an_unknown_word_is_told_the_choices),
        cmocka_unit_test(a_bad_value_is_refused),
        scratch_test(a_subject_that_cannot_load_gets_the_loaders_error),
        cmocka_unit_test(choosing_nothing_is_bad_usage),
        cmocka_unit_test(modes_filters_and_skips_choose_cases),
        cmocka_unit_test(list_names_every_case),
        cmocka_unit_test(an_audit_that_checked_no_handler_is_a_skip),
        cmocka_unit_test(the_worst_verdict_gives_the_status),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
