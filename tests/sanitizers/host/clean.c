/* Bodies that draw no finding. Their verdicts are the same in every build. */
#include "bugs.h"
#include "host.h"

#include <pthread.h>

static void null_store_is_a_real_sigsegv(void **state) {
    (void)state;
    assert_crash(store_to_null(), ct_signal(SIGSEGV), ct_code(SEGV_MAPERR), ct_address(NULL),
                 ct_killed_by(SIGSEGV));
    expect(CT_FAIL, "killed by SIGSEGV", store_to_null(), ct_exits(1));
    assert_int_equal(ct_result_stderr_size(latest), 0);
    assert_string_equal(ct_result_function(latest), "store_to_null");
}

static void other_deaths_are_themselves(void **state) {
    (void)state;
    passes(divide_by_zero(), ct_code(SECOND_CODE), ct_killed_by(SECOND_SIGNAL));
    passes(abort(), ct_signal(SIGABRT), ct_killed_by(SIGABRT));
    passes(raise(SIGTERM), ct_killed_by(SIGTERM));
    passes(_exit(3), ct_exits(3));
    passes(exit(3), ct_exits(3));
    passes(exit(0), ct_exits(0));
    passes((void)0, ct_returns());
    expect(CT_FAIL, "status 0", exit(0), ct_dies());
    expect(CT_FAIL, "returned", (void)0, ct_dies());
}

static struct sigaction before_cmocka[NSIG];

static void restore_the_sanitizers_handlers(void *unused) {
    (void)unused;
    sigaction(SIGSEGV, &before_cmocka[SIGSEGV], NULL);
    sigaction(SECOND_SIGNAL, &before_cmocka[SECOND_SIGNAL], NULL);
}

#define SANITIZERS_HANDLERS ct_keep_handlers(), ct_setup(restore_the_sanitizers_handlers, NULL)

static void a_sanitizers_report_of_a_signal_is_that_death(void **state) {
    (void)state;
    passes(store_to_null(), SANITIZERS_HANDLERS, ct_address(NULL), ct_killed_by(SIGSEGV));
    assert_null(ct_result_finding_kind(latest, 0));
    /* TSan's handler exits unannounced, so the recorder cannot tell which fault was the last. */
    expect(build.tsan && build.is_recorded ? CT_SKIP : CT_PASS, "", divide_by_zero(),
           SANITIZERS_HANDLERS, ct_last_fault(), ct_code(SECOND_CODE), ct_killed_by(SECOND_SIGNAL));
    expect(CT_FAIL, "killed by SIGSEGV", store_to_null(), SANITIZERS_HANDLERS, ct_exits(1));
}

/* NOLINTNEXTLINE(misc-no-recursion) */
CT_NO_SANITIZE static int descend(int depth) {
    volatile char frame[256] = {1};
    return frame[0] ? descend(depth + 1) + frame[0] : depth;
}

/* cmocka has replaced the sanitizer's handlers by now. */
static void a_report_of_a_signal_can_be_expected(void **state) {
    (void)state;
    skip_unless(build.lsan || build.msan || build.tsan);
    passes(store_to_null(), ct_sanitizer("SEGV"), ct_killed_by(SIGSEGV));
    assert_string_equal(ct_result_finding_kind(latest, 0), "SEGV");
    passes(store_to_null(), ct_sanitizer("on unknown address 0x0+ "));
    passes(divide_by_zero(), ct_sanitizer(BY_PROCESSOR("^F.E$", "^B.S$")));
    expect(CT_FAIL, "there was none", store_to_null(), ct_sanitizer("FPE|stack-overflow"));
    skip_unless(build.asan);
    passes(descend(0), ct_sanitizer("stack-overflow"));
    expect(CT_FAIL, "there was none", descend(0), ct_sanitizer("SEGV"));
}

static void so_it_is_after_an_exec(void **state) {
    (void)state;
    passes(execute_self("commit-fault"), ct_killed_by(SIGSEGV));
}

static void *fault_there(void *unused) {
    store_to_null();
    return unused;
}

static void fault_on_a_thread(void) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, fault_there, NULL) == 0)
        pthread_join(thread, NULL);
}

static void faults_are_seen_anywhere(void **state) {
    (void)state;
    passes(fault_on_a_thread(), ct_address(NULL), ct_killed_by(SIGSEGV));
    bool is_blind = build.tsan && build.is_recorded;
    ct_verdict verdict = is_blind ? CT_SKIP : CT_PASS;
    const char *reason = is_blind ? "closed the descriptor" : "";
    expect(verdict, reason, (closefrom(0), store_to_null()), ct_address(NULL),
           ct_killed_by(SIGSEGV));
    expect(verdict, reason, closefrom(0), ct_returns());
    expect(verdict, reason, (closefrom(0), exit(3)), ct_exits(3));
}

static void say_and_exit(int signo) {
    _exit(write(STDERR_FILENO, "caught\n", 7) == 7 ? signo : 1);
}

static void install_own_handler(void *unused) {
    (void)unused;
    const struct sigaction action = {.sa_handler = say_and_exit};
    sigaction(SIGSEGV, &action, NULL);
}

static void a_users_handler_runs(void **state) {
    (void)state;
    /* With this option, the sanitizer lets nobody install one. */
    const char *options = getenv("ASAN_OPTIONS");
    skip_unless(!options || !strstr(options, "handle_segv=2"));
    passes(store_to_null(), ct_setup(install_own_handler, NULL), ct_signal(SIGSEGV),
           ct_stderr("^caught"), ct_exits(SIGSEGV));
}

static void print_like_a_sanitizer(void) {
    fprintf(stderr,
            "==%d==ERROR: AddressSanitizer: heap-use-after-free on address 0x1\n"
            "a.c:1:2: runtime error: division by zero\n"
            "SUMMARY: AddressSanitizer: heap-use-after-free a.c:1 in f\n",
            getpid());
}

static bool has_runtime(void) {
    return build.lsan || build.msan || build.tsan || build.ubsan;
}

static void printed_text_is_no_finding(void **state) {
    (void)state;
    passes(print_like_a_sanitizer(), ct_returns(), ct_stderr("heap-use-after-free"));
    passes((print_like_a_sanitizer(), _exit(1)), ct_exits(1));
    if (has_runtime())
        expect(CT_FAIL, "there was none", (print_like_a_sanitizer(), _exit(1)), ct_sanitizer("."));
}

static void a_missing_sanitizer_is_a_skip(void **state) {
    (void)state;
    const struct {
        const char *kind;
        bool is_present;
    } kinds[] = {{"heap-use-after-free", build.asan},
                 {"memory-leak", build.lsan},
                 {"data-race", build.tsan},
                 {"use-of-uninitialized-value", build.msan},
                 {"signed-integer-overflow", build.ubsan}};
    for (size_t i = 0; i < sizeof kinds / sizeof kinds[0]; i++)
        expect(kinds[i].is_present ? CT_FAIL : CT_SKIP,
               kinds[i].is_present ? "there was none" : "this build has no", (void)0,
               ct_sanitizer(kinds[i].kind));
}

int test_clean(void) {
    sigaction(SIGSEGV, NULL, &before_cmocka[SIGSEGV]);
    sigaction(SECOND_SIGNAL, NULL, &before_cmocka[SECOND_SIGNAL]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(null_store_is_a_real_sigsegv),
        cmocka_unit_test(other_deaths_are_themselves),
        cmocka_unit_test(a_sanitizers_report_of_a_signal_is_that_death),
        cmocka_unit_test(a_report_of_a_signal_can_be_expected),
        cmocka_unit_test(so_it_is_after_an_exec),
        cmocka_unit_test(faults_are_seen_anywhere),
        cmocka_unit_test(a_users_handler_runs),
        cmocka_unit_test(printed_text_is_no_finding),
        cmocka_unit_test(a_missing_sanitizer_is_a_skip),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
