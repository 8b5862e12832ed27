/* A failure explains itself. */
#include "library/bodies.h"
#include "library/expect.h"
#include "library/groups.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* One line of a backtrace. */
#define AT(function, file) " +#[0-9]+ +" function " \\(" file "\\.c:[0-9]+\\)[^\n]*\n"
#define HERE(function) AT(function, "explanation")

FRAME static void middle(void) {
    write_null(NULL);
}

FRAME static void outer(void *unused) {
    (void)fprintf(stderr, "last words\n");
    middle();
}

static void failure_shows_timeline_backtrace_and_output(void **state) {
    expect_fail("^expected SIGBUS, but saw SIGSEGV SEGV_MAPERR on address 0x0 at `[^`]+` in "
                "write_null \\(bodies.c:[0-9]+\\)\n"
                "stderr:\n  last words\n"
                "timeline:\n  ready\n  SIGSEGV [^\n]*\n  the child was killed by SIGSEGV\n"
                "backtrace at SIGSEGV[^\n]*\n" AT("write_null", "bodies") HERE("middle")
                    HERE("outer") ".*follow-fork-mode child`$",
                outer, ct_signal(SIGBUS));
}

static void every_kind_of_broken_clause_gets_a_backtrace(void **state) {
    const ct_clause broken[] = {ct_returns(),       ct_exits(1),  ct_address(BAD_ADDRESS),
                                ct_stderr("other"), ct_resumes(), ct_in_function("other")};
    for (size_t i = 0; i < COUNT(broken); i++)
        expect_fail(HERE("middle") HERE("outer"), outer, broken[i]);
}

static void pass_is_one_line(void **state) {
    expect(CT_PASS, "^[^\n]+$", outer, ct_signal(SIGSEGV));
}

static void timeline_follows_a_handler(void **state) {
#define INSTRUCTION BY_PROCESSOR("idiv ecx", "mrs xzr, sctlr_el1")
#define LENGTH BY_PROCESSOR("2", "4")
#define HANDLER IF_WRAPPED("", "skip_divide ")
    expect_fail("ready\n  " SIG_DIVIDE " " CODE_DIVIDE " at `" INSTRUCTION "` in divide_by_zero "
                "[^\n]*\n  entered the handler " HANDLER "[^\n]*\n  resumed " LENGTH " bytes on\n"
                "  the child returned from its body",
                divide_by_zero, ct_setup(install_skip_divide, NULL), ct_dies());
}

FRAME static void crash_in_handler(int signo, siginfo_t *info, void *context) {
    write_null(NULL);
}

FRAME static void divide(void *unused) {
    divide_by_zero(NULL);
}

static void install_crashing_handler(void *unused) {
    install(DIVIDE_SIGNAL, crash_in_handler, 0);
}

/* TSan blocks every signal during a handler, so the recorder hears nothing more from there. */
#define IN_HANDLER(pattern) (IF_TSAN(is_recorded, false) ? "entered the handler" : (pattern))

static void backtrace_goes_through_a_signal_frame(void **state) {
    expect_fail(IN_HANDLER(HERE("crash_in_handler") ".*<signal handler called>\n" AT(
                    "divide_by_zero", "divide") HERE("divide")),
                divide, ct_setup(install_crashing_handler, NULL), ct_returns());
}

FRAME static void call_null(void) {
    void (*volatile target)(void) = NULL;
    target(); /* NOLINT(clang-analyzer-core.CallAndMessage) */
}

FRAME static void before_null_call(void *unused) {
    call_null();
}

static void backtrace_goes_on_after_a_null_call(void **state) {
    expect_fail("by a jump there in call_null.*#0 +0x0\n" HERE("call_null")
                    HERE("before_null_call"),
                before_null_call, ct_returns());
    expect_pass(before_null_call, ct_in_function("call_null"), ct_address(NULL));
}

static volatile bool goes_deeper = true;

FRAME static void recurse(void) { /* NOLINT(misc-no-recursion) */
    volatile char frame[256];
    frame[0] = 0;
    if (goes_deeper)
        recurse();
    (void)frame[0];
}

static void overflow(void *unused) {
    const struct rlimit small = {1 << 20, 1 << 20};
    setrlimit(RLIMIT_STACK, &small);
    recurse();
}

static void backtrace_of_an_overflow_is_short(void **state) {
    expect_fail("recurse \\(explanation.c:[0-9]+\\), 6[0-9] times\n  ... deeper frames not shown",
                overflow, ct_returns());
}

FRAME static void give_up(void *unused) {
    abort();
}

static void backtrace_of_an_abort_reaches_its_caller(void **state) {
    expect_fail("abort \\(libc[^\n]*\n.*" HERE("give_up"), give_up, ct_returns());
}

FRAME static void leave(void *unused) {
    exit(3);
}

static void unexpected_exit_shows_its_caller(void **state) {
    expect_fail(HERE("leave"), leave, ct_returns());
}

FRAME static void hang(void *unused) {
    wait_for_ever(NULL);
}

static void hang_in_handler(int signo, siginfo_t *info, void *context) {
    wait_for_ever(NULL);
}

static void install_hanging_handler(void *unused) {
    install(DIVIDE_SIGNAL, hang_in_handler, 0);
}

/* The limit is long, so that the child gets to its hang on a busy machine too. */
static void expect_stuck(const char *pattern, void (*body)(void *)) {
    expect_fail(pattern, body, ct_setup(install_hanging_handler, NULL), ct_dies(),
                ct_timeout_ms(500));
}

static void timeout_shows_where_the_child_was_stuck(void **state) {
    expect_stuck("^hang: the child timed out after .*stuck in .*" AT("wait_for_ever", "bodies")
                     HERE("hang"),
                 hang);
    expect_stuck(IN_HANDLER("stuck inside the handler.*<signal handler called>.*" HERE("divide")),
                 divide);
}

static void failure_names_a_dropped_handler(void **state) {
    install(DIVIDE_SIGNAL, skip_divide, 0);
    expect_fail(SIG_DIVIDE " handler, skip_divide .* add ct_keep_handlers\\(\\)", divide,
                ct_returns());
}

static void frameworks_handler_is_not_worth_a_hint(void **state) {
    ct_result *result = run(divide, ct_returns());
    assert_no_match(ct_result_reason(result), "ct_keep_handlers");
    assert_result(result, CT_FAIL, SIG_DIVIDE);
}

int test_explanation(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(failure_shows_timeline_backtrace_and_output),
        cmocka_unit_test(every_kind_of_broken_clause_gets_a_backtrace),
        cmocka_unit_test(pass_is_one_line),
        cmocka_unit_test(timeline_follows_a_handler),
        cmocka_unit_test(backtrace_goes_through_a_signal_frame),
        cmocka_unit_test(backtrace_goes_on_after_a_null_call),
        cmocka_unit_test(backtrace_of_an_overflow_is_short),
        cmocka_unit_test(backtrace_of_an_abort_reaches_its_caller),
        cmocka_unit_test(unexpected_exit_shows_its_caller),
        cmocka_unit_test(timeout_shows_where_the_child_was_stuck),
        cmocka_unit_test(failure_names_a_dropped_handler),
        cmocka_unit_test(frameworks_handler_is_not_worth_a_hint),
    };
    return cmocka_run_group_tests_name("explanation", tests, NULL, NULL);
}
