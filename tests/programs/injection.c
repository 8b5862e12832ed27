/* The fault goes in as promised, at the right time, on the right thread, and we say so. */
#include "programs/runs.h"

#include "crashers/catalogue.h"

#include <string.h>

#define NULL_WRITE "--crash=null-write", "--expect-killed-by=SIGSEGV"

/* A crasher's own case compares the signal, code, address and PC with the catalogue. */
static void every_stub_keeps_its_promise(void **state) {
    (void)state;
    process run = crashtest("--format=json", "--mode=sigfpe,sigsegv,sigbus,sigill,sigtrap,sigabrt",
                            "--mode=sigsys", "--skip=*/chain-*", "--timeout=60", ON_MARKER, "--",
                            STRIPPED_ACTOR, "say=READY", "idle");
    assert_exit(&run, SKIPPED); /* The actor handles no signal. */
    json_t *report = report_parse(run.out);
    for (const ct_crasher *crasher = ct_crashers; crasher < ct_crashers + ct_crasher_count;
         crasher++) {
        const json_t *cases = json_object_get(report, "cases");
        size_t at = 0;
        while (strcmp(strchr(string_at(json_array_get(cases, at), "name"), '/') + 1,
                      crasher->name) != 0)
            at++;
        const json_t *item = json_array_get(cases, at);
        if (strcmp(string_at(item, "verdict"), "skip") == 0)
            assert_verdict(item, "skip",
                           ct_crasher_obstacle(crasher)
                               ?: crasher->imports ? "linked statically"
                                                   : "protection key");
        else
            assert_verdict(item, "pass", "killed by");
    }
    json_decref(report);
    process_free(&run);
}

/* A guard page gives SEGV_MAPERR where glibc makes it with MADV_GUARD_INSTALL. */
static void a_stack_overflows_on_another_thread(void **state) {
    (void)state;
    assert_run(PASSES, "SEGV_(ACC|MAP)ERR.*\\(deep\\)", "--crash=stack-overflow", "--expect-death",
               ON_MARKER, "--", ACTOR, "thread=deep", "say=READY");
}

static void each_readiness_comes_after_the_set_up(void **state) {
    (void)state;
    const char *const kinds[] = {"--ready=quiet", "--ready=stdout:^up$", "--ready=STDERR:w.rm",
                                 "--ready=symbol:milestone"};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        assert_run(PASSES, "SIGABRT", ("--crash=" CRASH_DIVIDE), kinds[i],
                   "--expect-killed-by=abrt", "--", i % 2 ? STATIC_ACTOR : ACTOR, "say=starting up",
                   "warn=up", "handle=abort", "say=up", "warn=warm", "milestone", "idle");
}

static void a_marker_may_come_in_pieces_from_a_busy_program(void **state) {
    (void)state;
    assert_run(PASSES, "killed", NULL_WRITE, ON_MARKER, "--", ACTOR, "spell=READY", "spin");
}

static void a_symbol_may_be_in_a_library(void **state) {
    (void)state;
    assert_run(PASSES, "set a breakpoint on pause", NULL_WRITE, "--ready=symbol:pause", "--", ACTOR,
               "idle");
}

static void the_victim_is_the_thread_that_was_ready(void **state) {
    (void)state;
    assert_run(PASSES, "\\(teller\\)", NULL_WRITE, "--ready=symbol:milestone", "--", ACTOR,
               "thread=teller", "milestone");
    assert_run(PASSES, "\\(last\\)", NULL_WRITE, "--", ACTOR, "outlive-main=last");
    assert_run(PASSES, "\\(teller\\)", NULL_WRITE, ON_MARKER, "--", ACTOR, "chatter",
               "thread=teller", "say=READY");
}

static void thread_picks_another(void **state) {
    (void)state;
#define THREE_THREADS ON_MARKER, "--", ACTOR, "thread=second", "thread=third", "say=READY"
    assert_run(PASSES, "\\(actor\\)", NULL_WRITE, "--thread=main", THREE_THREADS);
    assert_run(PASSES, "\\(second\\)", NULL_WRITE, "--thread=second", THREE_THREADS);
    assert_run(PASSES, "\\(second\\)", NULL_WRITE, "--thread=2", THREE_THREADS);
    assert_run(IN_ERROR, "no thread '4'; it has 1 \\(actor\\), 2 \\(second\\), 3 \\(third\\)",
               NULL_WRITE, "--thread=4", THREE_THREADS);
}

static void a_fault_that_never_went_in_is_an_error(void **state) {
    (void)state;
    assert_run(IN_ERROR, "exited with status 4 before it was ready", NULL_WRITE, "--", ACTOR,
               "exit=4");
    assert_run(IN_ERROR, "killed by SIGSEGV before", NULL_WRITE, "--", ACTOR, "null-write");
    assert_run(IN_ERROR, "never went in", NULL_WRITE, ON_MARKER, "--", ACTOR, "say=READY",
               "null-write");
    assert_run(IN_ERROR, "timed out.*never rests", NULL_WRITE, BRIEFLY, "--", ACTOR, "spin");
    assert_run(IN_ERROR, "timed out.*flush", NULL_WRITE, BRIEFLY, ON_MARKER, "--", ACTOR,
               "warn=READY", "idle");
    assert_run(IN_ERROR, "stripped", NULL_WRITE, "--ready=symbol:milestone", "--", STRIPPED_ACTOR,
               "milestone");
}

static void a_survivor_is_put_back_as_it_was(void **state) {
    (void)state;
#define SURVIVES "--crash=undefined-instruction", "--expect-resumes", ON_MARKER
    assert_run(PASSES, "put that thread back", SURVIVES, "--expect-stdout=intact",
               "--expect-exit=0", "--", ACTOR, "handle=skip", "keep-state");
    assert_run(PASSES, "survived the fault", SURVIVES, "--expect-stdout=intact", "--", ACTOR,
               "handle=skip", "keep-state", "idle");
    assert_run(PASSES, "survived the fault", SURVIVES, "--", ACTOR, "handle=skip", "say=READY",
               "idle");
}

static void every_change_is_disclosed(void **state) {
    (void)state;
#define BLOCKED "--crash=seccomp", "--expect-death", ON_MARKER, "--", ACTOR, "block", "say=READY"
    assert_run(PASSES, "SIGSYS blocked.*mapped a page.*seccomp filter", BLOCKED, "idle");
    process run = crashtest("run", "--format=json", BLOCKED, "idle");
    json_t *report = report_parse(run.out);
    const json_t *events = json_object_get(report_case(report, "run/seccomp"), "events");
    assert_string_equal(string_at(json_array_get(events, 1), "kind"), "change");
    assert_matches(string_at(json_array_get(events, 1), "text"), "seccomp filter");
    json_decref(report);
    process_free(&run);
}

static void without_ptrace_it_says_what_to_do(void **state) {
    (void)state;
    process run = process_run((launch){.argv = WORDS(CRASHTEST, "run", NULL_WRITE, "--", ACTOR),
                                       .environment = WORDS("CRASHTEST_OBSERVER=recorder")});
    assert_exit(&run, SKIPPED);
    assert_matches(run.out, "needs the tracer.*allow ptrace");
    process_free(&run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_stub_keeps_its_promise),
        cmocka_unit_test(a_stack_overflows_on_another_thread),
        cmocka_unit_test(each_readiness_comes_after_the_set_up),
        cmocka_unit_test(a_marker_may_come_in_pieces_from_a_busy_program),
        cmocka_unit_test(a_symbol_may_be_in_a_library),
        cmocka_unit_test(the_victim_is_the_thread_that_was_ready),
        cmocka_unit_test(thread_picks_another),
        cmocka_unit_test(a_fault_that_never_went_in_is_an_error),
        cmocka_unit_test(a_survivor_is_put_back_as_it_was),
        cmocka_unit_test(every_change_is_disclosed),
        cmocka_unit_test(without_ptrace_it_says_what_to_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
