/* A signal that nobody claims, with the kernel as oracle: each scenario runs without our handler
 * and then with it, and the two children must see the same and end the same. */
#include <errno.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "child.h"
#include "faults.h"
#include "seccomp.h"
#include "testing.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { EXIT_ON_SECOND_CALL = 2, QUEUED_VALUE = 42 };

typedef struct {
    int signo;
    void (*fault)(void); /* NULL for a signal that is sent. */
} source;

typedef struct {
    int calls;
    int survived;
    int signo;
    int code;
    int errno_in_handler;
    uintptr_t detail;
    uintptr_t pc;
    uint64_t mask;
} sighting;

static struct {
    source from;
    struct sigaction previous;
    bool ours;
} scenario;

static volatile sighting *seen;

#if defined(__x86_64__)
static void divide(void) {
    ct_fault_divide();
}
#endif

static void trapped_system_call(void) {
    ct_filter_system_call(SYS_getppid, SECCOMP_RET_TRAP);
    errno = EDOM;
    syscall(SYS_getppid);
}

/* Here the mask in the context is not the one that the signal interrupts. */
static void wake_from_sigsuspend(void) {
    sigset_t mask;
    sigfillset(&mask);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    sigqueue(getpid(), SIGUSR2, (union sigval){.sival_int = QUEUED_VALUE});
    sigemptyset(&mask);
    sigaddset(&mask, SIGPIPE);
    sigsuspend(&mask); /* NOLINT(concurrency-mt-unsafe): there is one thread. */
}

static const source faults[] = {
#if defined(__x86_64__)
    {SIGFPE, divide},
    {SIGFPE, ct_fault_float_divide},
#endif
    {SIGSEGV, ct_fault_write},
    {SIGILL, ct_fault_illegal_instruction},
    {SIGTRAP, ct_fault_breakpoint},
    {SIGSYS, trapped_system_call},
};
static const source sent[] = {{SIGSEGV, NULL}, {SIGFPE, NULL},  {SIGBUS, NULL},  {SIGTRAP, NULL},
                              {SIGABRT, NULL}, {SIGUSR2, NULL}, {NSIG - 1, NULL}};

static uintptr_t detail_of(const siginfo_t *info) {
    return info->si_code > 0 ? (uintptr_t)info->si_addr : (uintptr_t)info->si_value.sival_int;
}

/* A fault recurs when its handler returns, so the second call ends the child. */
static void plain_handler(int signo) {
    if (++seen->calls == 2)
        _exit(EXIT_ON_SECOND_CALL);
    seen->errno_in_handler = errno;
    seen->signo = signo;
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    for (int other = 1; other < NSIG; other++)
        seen->mask |= (uint64_t)(sigismember(&mask, other) == 1) << (other - 1);
}

static void siginfo_handler(int signo, siginfo_t *info, void *context) {
    plain_handler(signo);
    seen->code = info->si_code;
    seen->detail = detail_of(info);
    seen->pc = info->si_code > 0 ? ct_context_pc(context) : 0;
}

static bool spoil_errno(int signo, siginfo_t *info, void *context) {
    errno = EBADF;
    return ct_claim_nothing(signo, info, context);
}

static void play_scenario(void) {
    int signo = scenario.from.signo;
    sigset_t interrupted;
    sigemptyset(&interrupted);
    sigaddset(&interrupted, SIGHUP);
    pthread_sigmask(SIG_SETMASK, &interrupted, NULL);
    CT_REQUIRE(sigaction(signo, &scenario.previous, NULL) == 0);
    if (scenario.ours)
        CT_REQUIRE(ct_chain_install(signo, spoil_errno) == 0);
    for (int round = 0; round < 2; round++) {
        errno = EDOM;
        if (scenario.from.fault)
            scenario.from.fault();
        else
            sigqueue(getpid(), signo, (union sigval){.sival_int = QUEUED_VALUE});
        /* TSan holds a sent signal back until the next call that it intercepts. */
        pthread_sigmask(SIG_BLOCK, &interrupted, NULL);
        seen->survived++;
    }
}

static ct_child_end observe(bool ours, sighting *result) {
    scenario.ours = ours;
    *seen = (sighting){0};
    ct_child_end end = ct_child_trace(play_scenario);
    *result = *seen;
    return end;
}

static void assert_same_sighting(const sighting *ours, const sighting *kernel) {
    assert_int_equal(ours->calls, kernel->calls);
    assert_int_equal(ours->survived, kernel->survived);
    assert_int_equal(ours->signo, kernel->signo);
    assert_int_equal(ours->code, kernel->code);
    assert_int_equal(ours->detail, kernel->detail);
    assert_int_equal(ours->pc, kernel->pc);
    assert_int_equal(ours->errno_in_handler, kernel->errno_in_handler);
    if (!CT_SANITIZER_WRAPS_HANDLERS) /* TSan imposes a mask of its own. */
        assert_int_equal(ours->mask, kernel->mask);
}

/* Returns how both children ended. */
static ct_child_end compare(source from, struct sigaction previous) {
    scenario.from = from;
    scenario.previous = previous;
    sighting by_kernel;
    sighting by_us;
    ct_child_end kernel = observe(false, &by_kernel);
    ct_child_end ours = observe(true, &by_us);
    assert_int_equal(ours.status, kernel.status);
    assert_int_equal(ours.stopped_by, kernel.stopped_by);
    assert_int_equal(ours.last.si_signo, kernel.last.si_signo);
    assert_int_equal(ours.last.si_code, kernel.last.si_code);
    assert_int_equal(detail_of(&ours.last), detail_of(&kernel.last));
    assert_same_sighting(&by_us, &by_kernel);
    return ours;
}

/* A `status` of 0 stands for death by the source's signal. */
static void compare_all(struct sigaction previous, int status) {
    for (size_t i = 0; i < COUNT(faults) + COUNT(sent); i++) {
        source from = i < COUNT(faults) ? faults[i] : sent[i - COUNT(faults)];
        assert_int_equal(compare(from, previous).status, status ? status : from.signo);
    }
}

static void compare_handled(struct sigaction previous) {
    compare_all(previous, W_EXITCODE(EXIT_ON_SECOND_CALL, 0));
}

static void compare_fatal(struct sigaction previous) {
    compare_all(previous, 0);
}

static void compare_ignored(int flags) {
    const struct sigaction ignore = {.sa_handler = SIG_IGN, .sa_flags = flags};
    for (size_t i = 0; i < COUNT(faults); i++)
        ct_assert_killed_by(compare(faults[i], ignore), faults[i].signo);
    for (size_t i = 0; i < COUNT(sent); i++)
        assert_int_equal(compare(sent[i], ignore).status, 0);
}

static void rule3_dispositions_come_before_flags(void **state) {
    (void)state;
    if (CT_SANITIZER_WRAPS_HANDLERS) /* TSan breaks this rule, so the oracle's fault would loop. */
        skip();
    compare_fatal((struct sigaction){.sa_handler = SIG_DFL, .sa_flags = SA_SIGINFO});
    compare_ignored(SA_SIGINFO);
}

static void rule4_handler_is_called_once_in_its_own_form(void **state) {
    (void)state;
    compare_handled((struct sigaction){.sa_handler = plain_handler});
    compare_handled((struct sigaction){.sa_sigaction = siginfo_handler, .sa_flags = SA_SIGINFO});
}

static void rule5_handler_runs_under_its_own_mask(void **state) {
    (void)state;
    struct sigaction previous = {.sa_handler = plain_handler};
    sigaddset(&previous.sa_mask, SIGUSR1);
    sigaddset(&previous.sa_mask, SIGRTMAX - 1);
    compare_handled(previous);
    previous.sa_flags = SA_NODEFER;
    compare_handled(previous);
    sigaddset(&previous.sa_mask, SIGSEGV);
    compare_handled(previous);
}

static void rule5_mask_builds_on_that_of_sigsuspend(void **state) {
    (void)state;
    if (CT_SANITIZER_WRAPS_HANDLERS)
        skip();
    compare((source){SIGUSR2, wake_from_sigsuspend},
            (struct sigaction){.sa_handler = plain_handler});
    assert_int_equal(seen->mask, 1U << (SIGPIPE - 1) | 1U << (SIGUSR2 - 1));
}

static void rule6_one_shot_handler_runs_once(void **state) {
    (void)state;
    compare_fatal((struct sigaction){.sa_sigaction = siginfo_handler,
                                     .sa_flags = (int)(SA_SIGINFO | SA_RESETHAND)});
}

static void rule7_default_kills_with_the_same_siginfo(void **state) {
    (void)state;
    compare_fatal((struct sigaction){.sa_handler = SIG_DFL});
}

static void rule7_default_may_ignore_or_stop(void **state) {
    (void)state;
    const struct sigaction by_default = {.sa_handler = SIG_DFL};
    const int ignored[] = {SIGCHLD, SIGCONT, SIGURG, SIGWINCH};
    for (size_t i = 0; i < COUNT(ignored); i++)
        assert_int_equal(compare((source){ignored[i], NULL}, by_default).status, 0);
    const int stopping[] = {SIGTSTP, SIGTTIN, SIGTTOU};
    for (size_t i = 0; i < COUNT(stopping); i++)
        assert_int_equal(compare((source){stopping[i], NULL}, by_default).stopped_by, stopping[i]);
}

static void break_where_queueing_is_refused(void) {
    ct_filter_system_call(SYS_rt_tgsigqueueinfo, SECCOMP_RET_ERRNO | EPERM);
    CT_REQUIRE(ct_chain_install(SIGTRAP, ct_claim_nothing) == 0);
    ct_fault_breakpoint();
}

static void rule7_default_kills_in_a_sandbox(void **state) {
    (void)state;
    ct_assert_killed_by(ct_child_run(break_where_queueing_is_refused), SIGTRAP);
}

static void rule8_ignore_drops_only_sent_signals(void **state) {
    (void)state;
    compare_ignored(0);
    compare_ignored((int)SA_RESETHAND);
}

int main(void) {
    seen = mmap(NULL, sizeof *seen, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (seen == MAP_FAILED)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rule3_dispositions_come_before_flags),
        cmocka_unit_test(rule4_handler_is_called_once_in_its_own_form),
        cmocka_unit_test(rule5_handler_runs_under_its_own_mask),
        cmocka_unit_test(rule5_mask_builds_on_that_of_sigsuspend),
        cmocka_unit_test(rule6_one_shot_handler_runs_once),
        cmocka_unit_test(rule7_default_kills_with_the_same_siginfo),
        cmocka_unit_test(rule7_default_may_ignore_or_stop),
        cmocka_unit_test(rule7_default_kills_in_a_sandbox),
        cmocka_unit_test(rule8_ignore_drops_only_sent_signals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
