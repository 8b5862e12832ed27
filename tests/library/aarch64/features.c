/* What only AArch64 has: exclusive loads and stores, SVE, and signed return addresses. */
#include "library/expect.h"

#include <sys/auxv.h>
#include <unistd.h>

#define PLAIN CT_NO_SANITIZE __attribute__((noinline)) static
#define SIGNED __attribute__((target("branch-protection=pac-ret+leaf"))) PLAIN
#define KEEP_FRAME() __asm__ volatile("")

static volatile long counter, ticks;

PLAIN void tick(int signo) {
    counter++;
    ticks++;
}

static void handle_ticks(void *unused) {
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = tick}, NULL);
}

/* A thread that is stepped through this loop never gets its store through. */
PLAIN void add_exclusively(void *unused) {
    __asm__ volatile("1: ldxr x9, [%0]; add x9, x9, 1; stxr w10, x9, [%0]; cbnz w10, 1b"
                     :
                     : "r"(&counter)
                     : "x9", "x10", "memory");
}

/* The comparison leaves the sequence before its store. */
PLAIN void swap_if_huge(void *unused) {
    __asm__ volatile("1: ldxr x9, [%0]; cmp x9, 99; b.ne 2f; stxr w10, xzr, [%0]; cbnz w10, 1b; 2:"
                     :
                     : "r"(&counter)
                     : "x9", "x10", "cc", "memory");
}

static void exit_if_an_addition_is_lost(void) {
    const sigset_t all = {{~0UL}};
    sigprocmask(SIG_BLOCK, &all, NULL);
    if (counter != ticks + 1)
        _exit(3);
}

PLAIN void add_and_check(void *unused) {
    swap_if_huge(NULL);
    add_exclusively(NULL);
    exit_if_an_addition_is_lost();
}

PLAIN void add_plainly_after_that(void *unused) {
    swap_if_huge(NULL);
    counter++;
    exit_if_an_addition_is_lost();
}

static void an_exclusive_sequence_is_stepped_as_one(void **state) {
    /* So few points show that the loop went round only once. */
    expect(CT_PASS, " [0-9]{2,3} points", add_and_check, ct_returns(), ct_setup(handle_ticks, NULL),
           ct_interrupt(SIGPROF));
    expect_fail("status 3", add_plainly_after_that, ct_returns(), ct_setup(handle_ticks, NULL),
                ct_interrupt(SIGPROF));
}

/* A system call clears the predicates, and each vector past its first 16 bytes. */
PLAIN void hold_scalable_registers(void *unused) {
    long lost = 0;
    __asm__ volatile(".arch_extension sve; ptrue p3.b; dup z5.b, 1; str xzr, [%1]; str xzr, [%1];"
                     "uaddv d5, p3, z5.b; fmov %0, d5; decb %0"
                     : "=r"(lost)
                     : "r"(&counter)
                     : "v5", "memory");
    if (lost)
        _exit(3);
}

static void scalable_registers_outlast_each_interruption(void **state) {
    if (!(getauxval(AT_HWCAP) & HWCAP_SVE))
        skip(); /* this processor has no SVE */
    expect_pass(hold_scalable_registers, ct_returns(), ct_setup(handle_ticks, NULL),
                ct_interrupt(SIGPROF));
}

SIGNED void signed_leaf(void) {
    __asm__ volatile("str wzr, [%0]" : : "r"(0L) : "memory");
}

SIGNED void signed_caller(void) {
    signed_leaf();
    KEEP_FRAME();
}

SIGNED void signed_body(void *unused) {
    signed_caller();
    KEEP_FRAME();
}

static void a_backtrace_survives_signed_return_addresses(void **state) {
    expect_pass(signed_body, ct_signal(SIGSEGV), ct_in_stack("signed_body"));
    expect_fail("#0 +signed_leaf.*#1 +signed_caller.*#2 +signed_body", signed_body,
                ct_signal(SIGBUS));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_exclusive_sequence_is_stepped_as_one),
        cmocka_unit_test(scalable_registers_outlast_each_interruption),
        cmocka_unit_test(a_backtrace_survives_signed_return_addresses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
