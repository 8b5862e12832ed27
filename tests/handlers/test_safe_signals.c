/* The safe fetch and copies among threads, handlers and faults that are not theirs. */
#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "child.h"
#include "faults.h"
#include "seccomp.h"
#include "testing.h"

enum { PAGE = 4096, FALLBACK = 42, THREADS = 4 };

/* Two pages of a file that has been cut to one. */
static char *cut_file;

static void set_up(void) {
    int file = memfd_create("cut", 0);
    CT_REQUIRE(file >= 0 && ftruncate(file, 2 * PAGE) == 0);
    cut_file = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    CT_REQUIRE(cut_file != MAP_FAILED && ftruncate(file, PAGE) == 0 && ct_safe_install() == 0);
}

static void require_survival(void) {
    char to[256];
    ct_copied copied;
    errno = EDOM;
    CT_REQUIRE(ct_safe_fetch(NULL, FALLBACK) == FALLBACK);
    CT_REQUIRE(ct_safe_fetch(cut_file + PAGE - 7, FALLBACK) == FALLBACK);
    CT_REQUIRE(ct_safe_fetch(cut_file + PAGE - 9, FALLBACK) == 0);
    CT_REQUIRE(ct_safe_copy(to, NULL, sizeof to, &copied) == EFAULT && copied.size == 0);
    CT_REQUIRE(ct_safe_copy(to, cut_file + PAGE - 99, sizeof to, &copied) == EFAULT);
    CT_REQUIRE(copied.size == 99 && to[98] == 0);
    CT_REQUIRE(ct_safe_copy_swap(to, cut_file + PAGE - 99, sizeof to, 4, &copied) == EFAULT);
    CT_REQUIRE(copied.size == 96 && errno == EDOM);
}

CT_CHILD_TEST(bad_addresses_of_every_kind_are_survived) {
    set_up();
    require_survival();
    static const uintptr_t wild[] = {UINTPTR_MAX / 2, UINTPTR_MAX - 3, UINTPTR_MAX - UINT32_MAX};
    char bytes[128] = "";
    for (size_t i = 0; i < sizeof wild / sizeof *wild; i++) {
        void *address = (void *)wild[i];
        CT_REQUIRE(ct_safe_fetch(address, FALLBACK) == FALLBACK);
        CT_REQUIRE(ct_safe_copy(bytes, address, sizeof bytes, NULL) == EFAULT);
        CT_REQUIRE(ct_safe_copy_swap(address, bytes, sizeof bytes, 8, NULL) == EFAULT);
    }
    CT_REQUIRE(ct_safe_fetch(&wild[1], FALLBACK) == UINTPTR_MAX - 3);
}

static void *survive_often(void *unused) {
    for (int i = 0; i < 200; i++)
        require_survival();
    return unused;
}

CT_CHILD_TEST(threads_fault_side_by_side) {
    set_up();
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        CT_REQUIRE(pthread_create(&threads[i], NULL, survive_often, NULL) == 0);
    for (int i = 0; i < THREADS; i++)
        CT_REQUIRE(pthread_join(threads[i], NULL) == 0);
}

static volatile sig_atomic_t handled;

static bool is_blocked(int signo) {
    sigset_t mask;
    return pthread_sigmask(SIG_BLOCK, NULL, &mask) == 0 && sigismember(&mask, signo);
}

static void survive_in_handler(int signo, siginfo_t *info, void *context) {
    (void)signo, (void)info, (void)context;
    int saved_errno = errno;
    bool segv_was_blocked = is_blocked(SIGSEGV);
    bool bus_was_blocked = is_blocked(SIGBUS);
    require_survival();
    CT_REQUIRE(is_blocked(SIGSEGV) == segv_was_blocked && is_blocked(SIGBUS) == bus_was_blocked);
    handled++;
    errno = saved_errno;
}

static bool survive_in_claim(int signo, siginfo_t *info, void *context) {
    if (info->si_code <= 0)
        survive_in_handler(signo, info, context);
    return info->si_code <= 0;
}

CT_CHILD_TEST(they_work_in_the_handler_of_another_signal) {
    if (CT_SANITIZER_WRAPS_HANDLERS) /* Their wrapper blocks every signal. */
        ct_child_skip();
    set_up();
    ct_set_handler(SIGUSR1, survive_in_handler, 0, NULL);
    CT_REQUIRE(raise(SIGUSR1) == 0 && handled == 1);
}

CT_CHILD_TEST(they_work_in_chained_handlers_and_claims_that_block_faults) {
    struct sigaction blocks_all = {.sa_sigaction = survive_in_handler, .sa_flags = SA_SIGINFO};
    sigfillset(&blocks_all.sa_mask);
    CT_REQUIRE(sigaction(SIGILL, &blocks_all, NULL) == 0);
    ct_set_handler(SIGSEGV, survive_in_handler, 0, NULL);
    set_up();
    CT_REQUIRE(ct_chain_install(SIGILL, ct_claim_nothing) == 0);
    CT_REQUIRE(ct_chain_install(SIGBUS, survive_in_claim) == 0);
    CT_REQUIRE(raise(SIGSEGV) == 0 && raise(SIGBUS) == 0 && raise(SIGILL) == 0 && handled == 3);
}

static _Noreturn void survive_without_system_calls(void) {
    ct_forbid_system_calls();
    require_survival();
    /* Not _exit, before which ASan makes calls of its own. */
    for (;;)
        syscall(SYS_exit_group, 0);
}

static void (*volatile const finish_without_system_calls)(void) = survive_without_system_calls;

CT_CHILD_TEST(they_make_no_system_call) {
    if (CT_SANITIZER_WRAPS_HANDLERS)
        ct_child_skip();
    set_up();
    finish_without_system_calls();
}

static sigjmp_buf way_out;

static void jump_out(int signo, siginfo_t *info, void *context) {
    (void)signo, (void)info, (void)context;
    siglongjmp(way_out, 1);
}

CT_CHILD_TEST(a_jump_out_of_a_handler_costs_system_calls_only_once) {
    if (CT_SANITIZER_WRAPS_HANDLERS)
        ct_child_skip();
    ct_set_handler(SIGSEGV, jump_out, 0, NULL);
    set_up();
    if (sigsetjmp(way_out, 1) == 0) {
        ct_fault_write();
        _exit(1);
    }
    CT_REQUIRE(ct_safe_fetch(cut_file, FALLBACK) == 0);
    finish_without_system_calls();
}

static void fault_elsewhere(void) {
    set_up();
    require_survival();
    ct_fault_write();
}

static void read_the_cut_file(void) {
    set_up();
    handled = *(volatile unsigned char *)(cut_file + PAGE);
}

static void other_faults_still_kill(void **state) {
    (void)state;
    ct_assert_killed_by(ct_child_run(fault_elsewhere), SIGSEGV);
    ct_assert_killed_by(ct_child_run(read_the_cut_file), SIGBUS);
}

static struct sigaction library_action;

static void count(int signo, siginfo_t *info, void *context) {
    (void)signo, (void)info, (void)context;
    handled++;
}

/* Shows the library signals that are no faults, with the context of a real fault in its code. */
static void send_before_the_fault(int signo, siginfo_t *info, void *context) {
    static const int codes[] = {SI_USER, SI_TKILL, BUS_MCEERR_AO};
    uintptr_t pc = ct_context_pc(context);
    for (int i = 0; i < 3; i++) {
        siginfo_t sent = {.si_signo = signo, .si_code = codes[i]};
        library_action.sa_sigaction(signo, &sent, context);
        CT_REQUIRE(handled == i + 1 && ct_context_pc(context) == pc);
    }
    library_action.sa_sigaction(signo, info, context);
}

CT_CHILD_TEST(a_signal_that_only_arrives_in_a_copy_is_passed_on) {
    if (CT_SANITIZER_WRAPS_HANDLERS)
        ct_child_skip();
    ct_set_handler(SIGBUS, count, 0, NULL);
    set_up();
    ct_set_handler(SIGBUS, send_before_the_fault, 0, &library_action);
    CT_REQUIRE(ct_safe_fetch(cut_file + PAGE, FALLBACK) == FALLBACK && handled == 3);
}

static void fetch_after_uninstall(void) {
    set_up();
    CT_REQUIRE(ct_safe_install() == 0 && ct_safe_uninstall() == 0 && ct_safe_uninstall() == ENOENT);
    CT_REQUIRE(ct_current_action(SIGBUS).sa_handler == SIG_DFL);
    ct_safe_fetch(NULL, FALLBACK);
}

static void uninstalling_brings_the_faults_back(void **state) {
    (void)state;
    ct_assert_killed_by(ct_child_run(fetch_after_uninstall), SIGSEGV);
}

CT_CHILD_TEST(a_failed_install_leaves_no_claim) {
    /* These are never called, so they need only differ. */
    for (uintptr_t claim = 1; claim <= 8; claim++)
        CT_REQUIRE(ct_chain_install(SIGBUS, (ct_claim_fn)claim) == 0);
    CT_REQUIRE(ct_safe_install() == ENOSPC && ct_current_action(SIGSEGV).sa_handler == SIG_DFL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_addresses_of_every_kind_are_survived),
        cmocka_unit_test(threads_fault_side_by_side),
        cmocka_unit_test(they_work_in_the_handler_of_another_signal),
        cmocka_unit_test(they_work_in_chained_handlers_and_claims_that_block_faults),
        cmocka_unit_test(they_make_no_system_call),
        cmocka_unit_test(a_jump_out_of_a_handler_costs_system_calls_only_once),
        cmocka_unit_test(other_faults_still_kill),
        cmocka_unit_test(a_signal_that_only_arrives_in_a_copy_is_passed_on),
        cmocka_unit_test(uninstalling_brings_the_faults_back),
        cmocka_unit_test(a_failed_install_leaves_no_claim),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
