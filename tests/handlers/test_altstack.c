/* The alternate signal stack. */
#include <errno.h>
#include <linux/seccomp.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "child.h"
#include "faults.h"
#include "seccomp.h"
#include "testing.h"

enum { PROMISED_ROOM = 256 * 1024 };

static char other_stack[4 * PROMISED_ROOM];

static stack_t current_stack(void) {
    stack_t stack = {0};
    CT_REQUIRE(sigaltstack(NULL, &stack) == 0);
    return stack;
}

static void set_stack(stack_t stack) {
    CT_REQUIRE(sigaltstack(&stack, NULL) == 0);
}

static bool is_mapped(void *page) {
    return msync(page, 1, MS_ASYNC) == 0;
}

static bool exit_if_stack_is_pinned(int signo, siginfo_t *info, void *context) {
    (void)signo, (void)info, (void)context;
    _exit(ct_altstack_uninstall() == EPERM && ct_altstack_install() == EPERM ? 0 : 1);
}

static void claim_and_overflow(void) {
    const struct rlimit small = {1 << 20, 1 << 20};
    setrlimit(RLIMIT_STACK, &small); /* It fails only if the limit is smaller still. */
    CT_REQUIRE(ct_chain_install(SIGSEGV, exit_if_stack_is_pinned) == 0);
    ct_fault_stack_overflow();
}

static void overflow_without_stack(void) {
    set_stack((stack_t){.ss_flags = SS_DISABLE});
    claim_and_overflow();
}

static void overflow_with_stack(void) {
    CT_REQUIRE(ct_altstack_install() == 0);
    claim_and_overflow();
}

static void rule6_a_claim_runs_after_an_overflow(void **state) {
    (void)state;
    ct_assert_killed_by(ct_child_run(overflow_without_stack), SIGSEGV);
    ct_assert_child_returns(overflow_with_stack);
}

CT_CHILD_TEST(the_stack_has_room_and_a_guard_and_is_freed) {
    set_stack((stack_t){.ss_flags = SS_DISABLE});
    CT_REQUIRE(ct_altstack_uninstall() == ENOENT && ct_altstack_install() == 0);
    const stack_t stack = current_stack();
    CT_REQUIRE(stack.ss_size >= getauxval(AT_MINSIGSTKSZ) + PROMISED_ROOM);
    char *guard = (char *)stack.ss_sp - getpagesize();
    CT_REQUIRE(is_mapped(guard) && syscall(SYS_getcwd, guard, 4096) == -1 && errno == EFAULT);
    CT_REQUIRE(ct_altstack_install() == 0 && current_stack().ss_sp == stack.ss_sp);
    CT_REQUIRE(ct_altstack_uninstall() == 0 && current_stack().ss_flags == SS_DISABLE);
    CT_REQUIRE(!is_mapped(guard) && !is_mapped(stack.ss_sp));
}

CT_CHILD_TEST(an_earlier_stack_is_matched_and_restored) {
    set_stack((stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack});
    CT_REQUIRE(ct_altstack_install() == 0 && current_stack().ss_size >= sizeof other_stack);
    CT_REQUIRE(ct_altstack_uninstall() == 0 && current_stack().ss_sp == other_stack);
}

CT_CHILD_TEST(a_later_stack_is_left_alone) {
    CT_REQUIRE(ct_altstack_install() == 0);
    const stack_t ours = current_stack();
    set_stack((stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack});
    CT_REQUIRE(ct_altstack_uninstall() == EBUSY && current_stack().ss_sp == other_stack);
    set_stack(ours);
    CT_REQUIRE(ct_altstack_uninstall() == 0);
}

CT_CHILD_TEST(running_out_of_memory_is_reported) {
    ct_filter_system_call(SYS_mprotect, SECCOMP_RET_ERRNO | ENOMEM);
    CT_REQUIRE(ct_altstack_install() == ENOMEM && ct_altstack_uninstall() == ENOENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rule6_a_claim_runs_after_an_overflow),
        cmocka_unit_test(the_stack_has_room_and_a_guard_and_is_freed),
        cmocka_unit_test(an_earlier_stack_is_matched_and_restored),
        cmocka_unit_test(a_later_stack_is_left_alone),
        cmocka_unit_test(running_out_of_memory_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
