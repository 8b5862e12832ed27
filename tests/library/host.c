/* The library is a guest: any host gets right verdicts, and loses nothing. */
#include "library/bodies.h"
#include "library/expect.h"
#include "library/groups.h"
#include "support/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* Only 1 takes the way through a leak check, which is slow in a host with threads. */
static void print_and_exit(void *argument) {
    int number = *(int *)argument;
    printf("<%d>", number);
    if (number == 1)
        exit(number);
    _exit(number);
}

static bool is(ct_verdict verdict, ct_result *result) {
    bool as_expected = ct_result_verdict(result) == verdict;
    if (!as_expected)
        (void)fprintf(stderr, "wrong verdict: %s\n", ct_result_reason(result));
    ct_result_free(result);
    return as_expected;
}

/* It asserts nothing itself, so any thread may call it. */
static bool verdicts_are_right(int number) {
    char own_output[16];
    (void)snprintf(own_output, sizeof own_output, "^<%d>$", number);
    return is(CT_PASS, run(write_null, ct_address(NULL), ct_killed_by(SIGSEGV))) &&
           is(CT_PASS, run(divide_by_zero, ct_setup(install_skip_divide, NULL), ct_resumes(),
                           ct_returns())) &&
           is(CT_PASS,
              ct_run(print_and_exit, &number, CLAUSES(ct_exits(number), ct_stdout(own_output)))) &&
           is(CT_FAIL, run(write_null, ct_signal(SIGBUS)));
}

static void assert_file(const char *path, const char *expected) {
    char *text = read_file(path);
    assert_string_equal(text, expected);
    free(text);
}

static void buffered_output_is_written_once(void **state) {
    FILE *log = fopen("log", "w");
    assert_non_null(log);
    (void)fputs("pending", log);
    expect_pass(exit_with_3, ct_exits(3));
    assert_survives((void)fflush(NULL));
    assert_int_equal(fclose(log), 0);
    assert_file("log", "pending");
}

static void buffered_stdout_is_not_the_childs(void **state) {
    printf("(from the host) ");
    expect_pass(exit_with_3, ct_stdout("^$"));
}

static void buffered_input_keeps_its_place(void **state) {
    write_file("input", "ab");
    FILE *input = fopen("input", "r");
    assert_non_null(input);
    assert_int_equal(fgetc(input), 'a');
    expect_pass(exit_with_3, ct_exits(3));
    assert_int_equal(fgetc(input), 'b');
    assert_int_equal(fgetc(input), EOF);
    assert_int_equal(fclose(input), 0);
}

static void standard_descriptors_may_be_closed(void **state) {
    for (int last = STDIN_FILENO; last <= STDERR_FILENO; last++) {
        int saved[3];
        for (int i = 0; i <= last; i++) {
            saved[i] = fcntl(i, F_DUPFD, 3);
            close(i);
        }
        bool is_right = verdicts_are_right(1);
        for (int i = 0; i <= last; i++) {
            is_right &= fcntl(i, F_GETFD) < 0;
            dup2(saved[i], i);
            close(saved[i]);
        }
        assert_true(is_right);
    }
}

static int restore_sigchld(void **state) {
    return signal(SIGCHLD, SIG_DFL) == SIG_ERR;
}

static void sigchld_may_be_ignored(void **state) {
    (void)signal(SIGCHLD, SIG_IGN);
    assert_true(verdicts_are_right(1));
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL, .sa_flags = SA_NOCLDWAIT}, NULL);
    assert_true(verdicts_are_right(1));
}

static pid_t fork_own_child(int status) {
    pid_t child = fork();
    if (child == 0)
        _exit(status);
    assert_true(child > 0);
    return child;
}

static void own_children_are_left_alone(void **state) {
    pid_t own = fork_own_child(42);
    siginfo_t info;
    assert_return_code(waitid(P_PID, (id_t)own, &info, WEXITED | WNOWAIT), errno);
    assert_true(verdicts_are_right(1));
    int status = 0;
    assert_int_equal(waitpid(own, &status, WNOHANG), own);
    assert_int_equal(WEXITSTATUS(status), 42);
    assert_false(has_children());
}

static volatile sig_atomic_t reaped_own_child;

static void reap_everything(int signo, siginfo_t *info, void *context) {
    int saved_errno = errno;
    for (int status; waitpid(-1, &status, WNOHANG) > 0;)
        if (WIFEXITED(status) && WEXITSTATUS(status) == 42)
            reaped_own_child = 1;
    errno = saved_errno;
}

/* The body tells the host's child to end, so that falls within a run. */
static void reaping_handler_still_gets_its_own_child(void **state) {
    install(SIGCHLD, reap_everything, SA_RESTART);
    int go[2];
    char byte;
    assert_return_code(pipe(go), errno);
    pid_t own = fork();
    if (own == 0)
        _exit(read(go[0], &byte, 1) == 1 ? 42 : 1);
    assert_crash((void)!write(go[1], "", 1); write_null(NULL), ct_signal(SIGSEGV));
    assert_true(verdicts_are_right(1));
    siginfo_t info;
    waitid(P_PID, (id_t)own, &info, WEXITED | WNOWAIT);
    assert_true(reaped_own_child);
    close(go[0]);
    close(go[1]);
}

enum { THREADS = 4, ROUNDS = 3 };

static pthread_barrier_t together;

/* No thread starts or ends while another forks: a sanitizer's locks would stay locked. */
static void *run_rounds(void *number) {
    bool is_right = true;
    pthread_barrier_wait(&together);
    for (int i = 0; i < ROUNDS && is_right; i++)
        is_right = verdicts_are_right((int)(intptr_t)number + THREADS * i);
    pthread_barrier_wait(&together);
    return is_right ? number : NULL;
}

static void four_threads_get_their_own_verdicts(void **state) {
    pthread_t threads[THREADS];
    void *answers[THREADS];
    pthread_barrier_init(&together, NULL, THREADS);
    for (intptr_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, run_rounds, (void *)(i + 1)), 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], &answers[i]);
    pthread_barrier_destroy(&together);
    for (size_t i = 0; i < THREADS; i++)
        assert_non_null(answers[i]);
    assert_false(has_children());
}

static void four_threads_and_a_reaping_handler(void **state) {
    install(SIGCHLD, reap_everything, SA_RESTART);
    four_threads_get_their_own_verdicts(state);
}

static void host_is_left_as_it_was(void **state) {
    struct sigaction before[NSIG] = {0};
    struct sigaction after = {0};
    sigset_t mask;
    for (int signo = 1; signo < NSIG; signo++)
        sigaction(signo, NULL, &before[signo]);
    size_t descriptors = count_descriptors();
    assert_true(verdicts_are_right(1));
    errno = EDOM;
    ct_result *result = run(write_null, ct_returns());
    assert_int_equal(errno, EDOM);
    ct_result_free(result);
    assert_int_equal(count_descriptors(), descriptors);
    for (int signo = 1; signo < NSIG; signo++)
        if (sigaction(signo, NULL, &after) == 0)
            assert_ptr_equal(after.sa_handler, before[signo].sa_handler);
    sigprocmask(SIG_BLOCK, NULL, &mask);
    assert_false(sigismember(&mask, SIGCHLD));
}

int test_host(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(buffered_output_is_written_once),
        cmocka_unit_test(buffered_stdout_is_not_the_childs),
        scratch_test(buffered_input_keeps_its_place),
        cmocka_unit_test(standard_descriptors_may_be_closed),
        cmocka_unit_test_teardown(sigchld_may_be_ignored, restore_sigchld),
        cmocka_unit_test(own_children_are_left_alone),
        cmocka_unit_test_teardown(reaping_handler_still_gets_its_own_child, restore_sigchld),
        cmocka_unit_test(host_is_left_as_it_was),
        cmocka_unit_test(four_threads_get_their_own_verdicts),
        cmocka_unit_test_teardown(four_threads_and_a_reaping_handler, restore_sigchld),
    };
    return cmocka_run_group_tests_name("host", tests, NULL, NULL);
}
