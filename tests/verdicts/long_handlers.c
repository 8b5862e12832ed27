/* A handler that makes many system calls is not followed through them. Its return and its jumps are
 * noticed all the same, and it runs as it would with nothing watching. */
#include "support/match.h"
#include "support/wrappers.h"
#include "testing.h"
#include "verdicts/subjects/steps.h"

#include <crashtest/crashtest.h>

#include <setjmp.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CALLS = BY_PROCESSOR(1000, 20) }; /* on AArch64 each is followed: see may_use_bell */

/* What the next child's handler does after its calls. */
static part *last_part;
static int sa_flags;
static long stops;

static long count_stops(void) {
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

static void work_and_go_on(int signo, siginfo_t *info, void *context) {
    stops = -count_stops();
    for (int i = 0; i < CALLS; i++)
        getppid();
    stops += count_stops();
    last_part(DELIVERY);
}

static void install_long_handler(void *unused) {
    (void)unused;
    const struct sigaction action = {.sa_sigaction = work_and_go_on,
                                     .sa_flags = SA_SIGINFO | sa_flags};
    sigaction(SIGSEGV, &action, NULL);
}

static ct_clause ending_in(part *last, int flags) {
    last_part = last;
    sa_flags = flags;
    return ct_setup(install_long_handler, NULL);
}

static void resume_at_the_fix_up(const delivery *signal) {
    set_pc(signal, fix_up);
}

static void expect(ct_verdict verdict, const char *reason, void (*body)(void *), ct_clause setup,
                   ct_clause claim) {
    ct_result *result =
        ct_run(body, NULL, (const ct_clause[]){setup, claim, ct_timeout_ms(120000)}, 3);
    assert_matches(ct_result_reason(result), reason);
    assert_int_equal(ct_result_verdict(result), verdict);
    ct_result_free(result);
}

static void store(void *unused) {
    (void)unused;
    store_with_a_fix_up();
}

static void store_and_tell_of_stops(void *unused) {
    store(unused);
    _exit(stops < CALLS / 4 ? 3 : 4);
}

static void its_calls_cause_no_stops(void **state) {
    (void)state;
    ON_AARCH64(skip()); /* there they do */
    expect(CT_PASS, "status 3", store_and_tell_of_stops, ending_in(resume_at_the_fix_up, 0),
           ct_exits(3));
}

static void resume_nowhere(const delivery *signal) {
    set_pc(signal, 0x1230);
}

static void resume_nowhere_with_all_blocked(const delivery *signal) {
    sigfillset(&signal->context->uc_sigmask);
    resume_nowhere(signal);
}

static void its_return_is_seen(void **state) {
    (void)state;
    expect(CT_FAIL, "^wild jump.*0x1230", store, ending_in(resume_nowhere, 0), ct_dies());
    expect(CT_FAIL, "^wild jump.*0x1230", store, ending_in(resume_nowhere, SA_NODEFER), ct_dies());
    expect(CT_FAIL, "^wild jump.*0x1230", store, ending_in(resume_nowhere_with_all_blocked, 0),
           ct_dies());
    if (IF_TSAN(false, true)) /* its thread could yet mend the cause, so only the timeout ends it */
        expect(CT_FAIL, "^fault loop", store, ending_in(do_nothing, 0), ct_dies());
}

static sigjmp_buf recovery;

static void jump_back(const delivery *signal) {
    (void)signal;
    siglongjmp(recovery, 1);
}

static void recover_and_abort(void *unused) {
    if (!sigsetjmp(recovery, !(sa_flags & SA_NODEFER)))
        store(unused);
    abort();
}

static void its_jump_is_seen(void **state) {
    (void)state;
    expect(CT_FAIL, "left the handler by a jump", recover_and_abort, ending_in(jump_back, 0),
           ct_returns());
    expect(CT_FAIL, "left the handler by a jump", recover_and_abort,
           ending_in(jump_back, SA_NODEFER), ct_returns());
}

static void wait_with_nothing_blocked(const delivery *signal) {
    sigset_t none;
    (void)signal;
    sigemptyset(&none);
    _exit(epoll_pwait(epoll_create1(0), &(struct epoll_event){0}, 1, 1, &none) == 0 ? 3 : 4);
}

static void fork_and_look_at_the_mask(const delivery *signal) {
    sigset_t mask;
    int status = 0;
    (void)signal;
    if (_Fork() == 0)
        _exit(sigprocmask(SIG_BLOCK, NULL, &mask) == 0 && !sigismember(&mask, SIGRTMAX) ? 3 : 4);
    wait(&status);
    _exit(WEXITSTATUS(status));
}

static void it_is_not_disturbed(void **state) {
    (void)state;
    expect(CT_PASS, "status 3", store, ending_in(wait_with_nothing_blocked, 0), ct_exits(3));
    /* TSan itself blocks every signal during a handler. */
    expect(CT_PASS, "status", store, ending_in(fork_and_look_at_the_mask, 0),
           ct_exits(IF_TSAN(4, 3)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(its_calls_cause_no_stops),
        cmocka_unit_test(its_return_is_seen),
        cmocka_unit_test(its_jump_is_seen),
        cmocka_unit_test(it_is_not_disturbed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
