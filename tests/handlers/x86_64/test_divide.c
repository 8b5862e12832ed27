/* The divide handler, on real faults. */
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "child.h"
#include "faults.h"
#include "seccomp.h"
#include "testing.h"

static volatile sig_atomic_t forwarded;

static void count_forwarded(int signo, siginfo_t *info, void *context) {
    (void)signo, (void)info, (void)context;
    forwarded++;
}

CT_CHILD_TEST(divides_resume_on_the_next_instruction) {
    CT_REQUIRE(ct_div_install() == 0);
    CT_REQUIRE(ct_fault_divide());
    CT_REQUIRE(ct_fault_divide_overflow());
    CT_REQUIRE(ct_fault_divide_in_memory());
}

static void divide_after_uninstall(void) {
    CT_REQUIRE(ct_div_install() == 0 && ct_fault_divide() && ct_div_uninstall() == 0);
    ct_fault_divide();
}

static void uninstalling_brings_the_trap_back(void **state) {
    (void)state;
    ct_assert_killed_by(ct_child_run(divide_after_uninstall), SIGFPE);
}

CT_CHILD_TEST(rule2_a_sent_signal_never_moves_the_pc) {
    ct_set_handler(SIGFPE, count_forwarded, 0, NULL);
    CT_REQUIRE(ct_send_sigfpe_before_divide(SI_USER, 0) && forwarded == 1);
    CT_REQUIRE(ct_div_install() == 0);
    CT_REQUIRE(ct_send_sigfpe_before_divide(SI_USER, 0) && forwarded == 2);
    CT_REQUIRE(ct_send_sigfpe_before_divide(SI_QUEUE, 0) && forwarded == 3);
    CT_REQUIRE(ct_send_sigfpe_before_divide(FPE_INTDIV, 100) && forwarded == 4);
}

static void divide_floats(void) {
    CT_REQUIRE(ct_div_install() == 0);
    ct_fault_float_divide();
}

static void rule2_a_float_fault_is_not_claimed(void **state) {
    (void)state;
    ct_assert_killed_by(ct_child_run(divide_floats), SIGFPE);
}

static void *volatile page_end;

static void exit_if_resumed_at_page_end(int signo, siginfo_t *info, void *context) {
    (void)signo, (void)info;
    _exit(ct_context_pc(context) == (uintptr_t)page_end ? 0 : 1);
}

CT_CHILD_TEST(the_page_after_the_divide_is_not_read) {
    ct_set_handler(SIGSEGV, exit_if_resumed_at_page_end, 0, NULL);
    CT_REQUIRE(ct_div_install() == 0);
    ct_fault_divide_at_page_end(&page_end);
    _exit(1);
}

static volatile sig_atomic_t claim_saw_alignment_check = -1;

static bool note_alignment_check(int signo, siginfo_t *info, void *context) {
    claim_saw_alignment_check = ct_end_alignment_check();
    return ct_claim_nothing(signo, info, context);
}

static void exit_if_only_this_checks_alignment(int signo, siginfo_t *info, void *context) {
    (void)signo, (void)info, (void)context;
    _exit(ct_end_alignment_check() && claim_saw_alignment_check == 0 ? 0 : 1);
}

CT_CHILD_TEST(alignment_checks_are_off_for_claims_alone) {
    if (CT_SANITIZER_WRAPS_HANDLERS) /* Their wrapper runs before ours can turn the checks off. */
        ct_child_skip();
    ct_set_handler(SIGFPE, exit_if_only_this_checks_alignment, 0, NULL);
    CT_REQUIRE(ct_div_install() == 0 && ct_fault_divide_checking_alignment());
    CT_REQUIRE(ct_div_uninstall() == 0 && ct_chain_install(SIGFPE, note_alignment_check) == 0);
    ct_fault_divide_checking_alignment();
    _exit(1);
}

CT_CHILD_TEST(a_claimed_divide_makes_no_system_call) {
    if (CT_SANITIZER_WRAPS_HANDLERS)
        ct_child_skip();
    CT_REQUIRE(ct_div_install() == 0 && ct_fault_divide());
    ct_forbid_system_calls();
    /* Not _exit, before which ASan makes calls of its own. */
    syscall(SYS_exit_group, ct_fault_divide() ? 0 : 1);
}

static void *divide(void *unused) {
    CT_REQUIRE(ct_fault_divide());
    return unused;
}

static void *choose_and_divide(void *unused) {
    ct_div_choose_thread(true);
    return divide(unused);
}

static void run_thread(void *(*body)(void *)) {
    pthread_t thread = 0;
    CT_REQUIRE(pthread_create(&thread, NULL, body, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

CT_CHILD_TEST(chosen_threads_are_served_and_all_without_a_limit) {
    CT_REQUIRE(ct_div_install() == 0);
    run_thread(divide);
    ct_div_limit_threads(true);
    run_thread(choose_and_divide);
    ct_div_limit_threads(false);
    run_thread(divide);
}

static void limit_to_this_thread(void) {
    ct_div_limit_threads(true);
    ct_div_choose_thread(true);
    CT_REQUIRE(ct_div_install() == 0);
}

static void divide_in_another_thread(void) {
    limit_to_this_thread();
    run_thread(divide);
}

static void divide_when_no_longer_chosen(void) {
    limit_to_this_thread();
    ct_div_choose_thread(false);
    ct_fault_divide();
}

static void other_threads_still_trap(void **state) {
    (void)state;
    ct_assert_killed_by(ct_child_run(divide_in_another_thread), SIGFPE);
    ct_assert_killed_by(ct_child_run(divide_when_no_longer_chosen), SIGFPE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(divides_resume_on_the_next_instruction),
        cmocka_unit_test(uninstalling_brings_the_trap_back),
        cmocka_unit_test(rule2_a_sent_signal_never_moves_the_pc),
        cmocka_unit_test(rule2_a_float_fault_is_not_claimed),
        cmocka_unit_test(the_page_after_the_divide_is_not_read),
        cmocka_unit_test(alignment_checks_are_off_for_claims_alone),
        cmocka_unit_test(a_claimed_divide_makes_no_system_call),
        cmocka_unit_test(chosen_threads_are_served_and_all_without_a_limit),
        cmocka_unit_test(other_threads_still_trap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
