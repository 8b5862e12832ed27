/* Bodies that draw a finding, and do what they can to hide it. */
#include "bugs.h"
#include "host.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

static bug bugs[BUG_LIMIT];
static size_t bug_count;

#define EACH_BUG(each)                                                                             \
    skip_unless(bug_count > 0);                                                                    \
    for (const bug *(each) = bugs; (each) < bugs + bug_count; (each)++)

static void assert_found(const bug *expected) {
    assert_non_null(ct_result_finding_kind(latest, 0));
    assert_string_equal(ct_result_finding_kind(latest, 0), expected->kind);
    assert_string_equal(ct_result_finding_tool(latest, 0), expected->tool);
    assert_null(ct_result_finding_kind(latest, 1));
}

#define fails_by(expected, statement, ...)                                                         \
    do {                                                                                           \
        expect(CT_FAIL, "^unexpected finding", statement, __VA_ARGS__);                            \
        assert_found(expected);                                                                    \
    } while (0)

static void an_expected_finding_passes(void **state) {
    (void)state;
    EACH_BUG(each) {
        passes(each->commit(), ct_sanitizer(each->kind), ct_stderr("Sanitizer|runtime error"),
               each->is_fatal ? ct_dies() : ct_returns());
        assert_found(each);
    }
}

static void an_unexpected_finding_fails(void **state) {
    (void)state;
    EACH_BUG(each) {
        fails_by(each, (each->commit(), store_to_null()), ct_signal(SIGSEGV));
        fails_by(each, (each->commit(), _exit(1)), ct_dies());
        fails_by(each, each->commit(), ct_returns());
        fails_by(each, each->commit(), ct_sanitizer("bad-free"));
    }
}

static void commit_first(void *unused) {
    (void)unused;
    bugs[0].commit();
}

static void a_finding_in_the_setup_is_an_error(void **state) {
    (void)state;
    skip_unless(bug_count > 0);
    expect(CT_ERROR, "during the set-up", abort(), ct_setup(commit_first, NULL),
           ct_sanitizer(bugs[0].kind));
}

static void flood_stderr(void) {
    static const char block[65536] = "no line ends here";
    for (int i = 0; i < 24; i++)
        if (write(STDERR_FILENO, block, sizeof block) < 0)
            _exit(2);
}

static void a_finding_is_seen_past_the_output_cap(void **state) {
    (void)state;
    EACH_BUG(each) {
        fails_by(each, (flood_stderr(), each->commit(), flood_stderr(), abort()), ct_dies());
        assert_matches(ct_result_reason(latest), "the output was cut");
    }
}

static void silence_stderr(void) {
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
}

static void a_finding_does_not_need_stderr(void **state) {
    (void)state;
    EACH_BUG(each) {
        fails_by(each, (silence_stderr(), each->commit(), abort()), ct_dies());
        fails_by(each, (close(STDERR_FILENO), each->commit(), abort()), ct_dies());
    }
}

static void close_the_usual_descriptors(void) {
    for (int descriptor = 0; descriptor < 1024; descriptor++)
        close(descriptor);
}

static void a_finding_outlives_a_closing_loop(void **state) {
    (void)state;
    EACH_BUG(each) {
        fails_by(each, (close_the_usual_descriptors(), each->commit(), abort()), ct_dies());
    }
}

static void so_it_does_under_the_usual_limit(void **state) {
    struct rlimit limit = {0};
    skip_unless(bug_count > 0 && getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_max > 1024);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){1024, limit.rlim_max}), 0);
    a_finding_outlives_a_closing_loop(state);
    passes(_exit(sysconf(_SC_OPEN_MAX) == 1024), ct_exits(1));
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &limit), 0);
}

static bool is_by(const bug *each, const char *tool) {
    return strstr(each->tool, tool) == each->tool;
}

static void a_finding_needs_no_descriptor(void **state) {
    (void)state;
    EACH_BUG(each) {
        if (!each->is_fatal && build.is_recorded) {
            expect(CT_SKIP, "closed the descriptor", (closefrom(0), each->commit(), abort()),
                   ct_dies());
            expect(CT_SKIP, "closed the descriptor", (closefrom(0), each->commit()), ct_returns());
            continue;
        }
        expect(CT_FAIL, "^unexpected finding", (closefrom(0), each->commit(), abort()), ct_dies());
        if (is_by(each, "Address") || (is_by(each, "Undefined") && !build.is_recorded))
            assert_found(each);
        else
            assert_string_equal(ct_result_finding_kind(latest, 0), "unknown");
    }
}

static void close_all_for_good(void) {
    closefrom(0);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0});
}

static void a_finding_that_cannot_be_written_still_fails(void **state) {
    (void)state;
    EACH_BUG(each) {
        if (each->is_fatal || !build.is_recorded)
            expect(CT_FAIL, "report was lost", (close_all_for_good(), each->commit(), abort()),
                   ct_dies());
    }
    passes((close_all_for_good(), _exit(3)), ct_exits(3));
}

static void before_an_exec(void (*action)(void)) {
    /* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    pid_t other = vfork();
    if (other == 0) {
        action();
        _exit(0);
    }
    /* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    waitpid(other, NULL, 0);
}

static void undefined_behaviour_after_vfork_counts(void **state) {
    (void)state;
    skip_unless(build.ubsan_recovers && !build.is_recorded);
    EACH_BUG(each) {
        if (is_by(each, "Undefined"))
            fails_by(each, before_an_exec(each->commit), ct_returns());
    }
}

static void so_does_any_report_after_a_bare_clone(void **state) {
    (void)state;
    skip_unless(build.asan || build.ubsan);
    expect(CT_FAIL, "^unexpected finding",
           syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) ? (void)wait(NULL)
                                                   : (bugs[0].commit(), _exit(0)),
           ct_returns());
}

static void in_another_process(void (*action)(void)) {
    pid_t other = fork();
    if (other == 0) {
        action();
        _exit(0);
    }
    waitpid(other, NULL, 0);
}

static void a_grandchilds_finding_counts(void **state) {
    (void)state;
    EACH_BUG(each) {
        fails_by(each, in_another_process(each->commit), ct_returns());
    }
}

static void execute_bug(void) {
    execute_self("commit-bug");
}

static void a_finding_after_an_exec_counts(void **state) {
    (void)state;
    skip_unless(bug_count > 0);
    fails_by(&bugs[0], execute_bug(), ct_dies());
    fails_by(&bugs[0], in_another_process(execute_bug), ct_returns());
    passes(execute_bug(), ct_sanitizer(bugs[0].kind));
}

static void start_and_never_reap(void) {
    pid_t other = fork();
    if (other == 0)
        execute_bug();
    waitid(P_PID, (id_t)other, &(siginfo_t){0}, WEXITED | WNOWAIT);
}

static void a_program_hides_no_finding(void **state) {
    (void)state;
    skip_unless(bug_count > 0);
    fails_by(&bugs[0], start_and_never_reap(), ct_returns());
    skip_unless(!build.is_recorded);
    expect(CT_SKIP, "stderr redirected", (silence_stderr(), execute_bug()), ct_stdout("^$"));
    passes((silence_stderr(), execlp("true", "true", NULL)), ct_exits(0));
}

static void commit_here_and_in_a_child(void) {
    bugs[0].commit();
    const ct_clause returns = ct_returns();
    _exit((int)ct_result_verdict(ct_run(commit_first, NULL, &returns, 1)));
}

static void a_location_that_the_host_reported_is_reported_again(void **state) {
    (void)state;
    skip_unless(build.ubsan_recovers && build.is_recorded);
    passes(commit_here_and_in_a_child(), ct_sanitizer(bugs[0].kind), ct_exits(CT_FAIL));
}

static void *idle(void *barrier) {
    pthread_barrier_wait(barrier);
    return NULL;
}

static void an_idle_tsan_cannot_show_a_finding(void **state) {
    (void)state;
    skip_unless(build.tsan);
    pthread_barrier_t barrier;
    pthread_t thread;
    pthread_barrier_init(&barrier, NULL, 2);
    assert_int_equal(pthread_create(&thread, NULL, idle, &barrier), 0);
    expect(CT_SKIP, "checks nothing", (void)0, ct_sanitizer("data-race"));
    passes(store_to_null(), ct_signal(SIGSEGV));
    pthread_barrier_wait(&barrier);
    pthread_join(thread, NULL);
}

static void ubsan_in_the_way_names_the_attribute(void **state) {
    (void)state;
    skip_unless(build.ubsan || build.ubsan_traps);
    const char *hint = build.ubsan_traps ? "^[^\n]*UBSan in trap mode[^\n]*CT_NO_SANITIZE"
                                         : "^[^\n]*UBSan is stopping[^\n]*CT_NO_SANITIZE";
    expect(CT_FAIL, hint, checked_store_to_null(), ct_signal(SIGSEGV));
    expect(CT_FAIL, hint, checked_divide_by_zero(), ct_killed_by(SIGFPE));
}

static void a_second_finding_is_not_hidden_by_the_first(void **state) {
    (void)state;
    skip_unless(build.ubsan_recovers && bug_count > 1);
    expect(CT_FAIL, bugs[1].kind, (bugs[0].commit(), bugs[1].commit()), ct_sanitizer(bugs[0].kind));
    passes((bugs[0].commit(), bugs[1].commit()), ct_sanitizer(bugs[0].kind),
           ct_sanitizer(bugs[1].kind));
}

int test_findings(void) {
    bug_count = reported_bugs(bugs);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_expected_finding_passes),
        cmocka_unit_test(an_unexpected_finding_fails),
        cmocka_unit_test(a_finding_in_the_setup_is_an_error),
        cmocka_unit_test(a_finding_is_seen_past_the_output_cap),
        cmocka_unit_test(a_finding_does_not_need_stderr),
        cmocka_unit_test(a_finding_outlives_a_closing_loop),
        cmocka_unit_test(so_it_does_under_the_usual_limit),
        cmocka_unit_test(a_finding_needs_no_descriptor),
        cmocka_unit_test(a_finding_that_cannot_be_written_still_fails),
        cmocka_unit_test(undefined_behaviour_after_vfork_counts),
        cmocka_unit_test(a_grandchilds_finding_counts),
        cmocka_unit_test(a_finding_after_an_exec_counts),
        cmocka_unit_test(so_does_any_report_after_a_bare_clone),
        cmocka_unit_test(a_program_hides_no_finding),
        cmocka_unit_test(a_location_that_the_host_reported_is_reported_again),
        cmocka_unit_test(an_idle_tsan_cannot_show_a_finding),
        cmocka_unit_test(ubsan_in_the_way_names_the_attribute),
        cmocka_unit_test(a_second_finding_is_not_hidden_by_the_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

static void assert_located(const char *pattern) {
    assert_non_null(ct_result_finding_location(latest, 0));
    assert_matches(ct_result_finding_location(latest, 0), pattern);
}

static void a_finding_has_a_source_line(void **state) {
    (void)state;
    EACH_BUG(each) {
        passes(each->commit(), ct_sanitizer(each->kind));
        assert_located("host/bugs\\.c:[0-9]+(:[0-9]+)?$");
    }
}

static void a_leak_is_where_it_was_allocated(void **state) {
    (void)state;
    skip_unless(build.lsan);
    passes(leak(24), ct_sanitizer("memory-leak"));
    assert_located("^leak .*host/bugs\\.c:[0-9]+(:[0-9]+)?$");
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
__attribute__((weak)) void __asan_set_error_report_callback(void (*callback)(const char *));

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
__attribute__((weak)) void __sanitizer_set_death_callback(void (*callback)(void));

static void leave_quietly(void) {
    _exit(0);
}

static void leave_after(const char *report) {
    (void)report;
    leave_quietly();
}

static void only_a_settled_child_is_ended_early(void **state) {
    (void)state;
    skip_unless(build.asan && !build.is_recorded);
    const bug *fatal = bugs;
    while (strcmp(fatal->tool, "AddressSanitizer") != 0)
        fatal++;
    const ct_clause finding = ct_sanitizer(fatal->kind);
    expect(CT_FAIL, "exited with status 0",
           (__sanitizer_set_death_callback(leave_quietly), fatal->commit()), finding, ct_dies());
    expect(CT_FAIL, "exited with status 0",
           (__asan_set_error_report_callback(leave_after), fatal->commit()), finding, ct_dies());
    expect(CT_PASS, "exited with status 1", fatal->commit(), finding, ct_exits(1));
    expect(CT_PASS, "exited with status 1", fatal->commit(), finding, ct_stderr("ERROR"));
    expect(CT_FAIL, "bugs\\.c:[0-9]+", fatal->commit(), finding, ct_sanitizer("bad-free"));
}

/* A group of their own, since only these need the slow symbolizer. */
int test_locations(void) {
    bug_count = reported_bugs(bugs);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_finding_has_a_source_line),
        cmocka_unit_test(a_leak_is_where_it_was_allocated),
        cmocka_unit_test(only_a_settled_child_is_ended_early),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
