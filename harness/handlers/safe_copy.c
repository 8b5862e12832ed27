/* Loads and copies that survive a fault. All of it is async-signal-safe. */
#include <crashtest/handlers.h>

#include <errno.h>

#include "handlers/fault_mask.h"
#include "handlers/movers.h"

/* MemorySanitizer, if the program has it, cannot see the stores of assembly code. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
__attribute__((weak)) void __msan_unpoison(const volatile void *memory, size_t size);

static atomic_bool is_installed;

/* A sent signal, or a memory error found in the background, only happens to arrive in a copy. */
static bool claim_access(int signo, siginfo_t *info, void *context) {
    bool is_fault = info->si_code > 0 && !(signo == SIGBUS && info->si_code == BUS_MCEERR_AO);
    return is_fault && ct_abandon_access(context);
}

int ct_safe_install(void) {
    int error = ct_chain_install(SIGSEGV, claim_access);
    if (error)
        return error;
    error = ct_chain_install(SIGBUS, claim_access);
    if (!error)
        atomic_store(&is_installed, true);
    else if (!atomic_load(&is_installed))
        ct_chain_uninstall(SIGSEGV, claim_access);
    return error;
}

int ct_safe_uninstall(void) {
    atomic_store(&is_installed, false);
    int segv_error = ct_chain_uninstall(SIGSEGV, claim_access);
    int bus_error = ct_chain_uninstall(SIGBUS, claim_access);
    return segv_error ? segv_error : bus_error;
}

static bool must_unblock(void) {
    return atomic_load_explicit(&ct_faults_may_be_blocked, memory_order_relaxed);
}

uintptr_t ct_safe_fetch(const void *address, uintptr_t fallback) {
    if (!must_unblock())
        return ct_load_word(fallback, address);
    sigset_t before;
    ct_faults_unblock(&before);
    uintptr_t word = ct_load_word(fallback, address);
    ct_faults_block_again(&before);
    return word;
}

static ct_copied move_up(uintptr_t to, uintptr_t from, size_t bytes, size_t element) {
    size_t done = ct_fast_mover(element, CT_UPWARDS)(to, from, bytes, element) - to;
    if (done < bytes)
        done =
            ct_exact_mover(element, CT_UPWARDS)(to + done, from + done, bytes - done, element) - to;
    return (ct_copied){0, done};
}

static ct_copied move_down(uintptr_t to, uintptr_t from, size_t bytes, size_t element) {
    size_t left = ct_fast_mover(element, CT_DOWNWARDS)(to, from, bytes, element) - to;
    if (left > 0)
        left = ct_exact_mover(element, CT_DOWNWARDS)(to, from, left, element) - to;
    return (ct_copied){left, bytes - left};
}

static inline ct_copied move(uintptr_t to, uintptr_t from, size_t bytes, size_t element) {
    bool would_overrun_source = to > from && to - from < bytes;
    return would_overrun_source ? move_down(to, from, bytes, element)
                                : move_up(to, from, bytes, element);
}

/* Not inlined, so that the usual path has no signal set in its frame. */
__attribute__((noinline)) static ct_copied move_unblocked(uintptr_t to, uintptr_t from,
                                                          size_t bytes, size_t element) {
    sigset_t before;
    ct_faults_unblock(&before);
    ct_copied moved = move(to, from, bytes, element);
    ct_faults_block_again(&before);
    return moved;
}

static inline int copy(void *to, const void *from, size_t bytes, size_t element,
                       ct_copied *copied) {
    ct_copied moved = must_unblock()
                          ? move_unblocked((uintptr_t)to, (uintptr_t)from, bytes, element)
                          : move((uintptr_t)to, (uintptr_t)from, bytes, element);
    if (__msan_unpoison && moved.size)
        __msan_unpoison((char *)to + moved.offset, moved.size);
    if (copied)
        *copied = moved;
    return moved.size == bytes ? 0 : EFAULT;
}

int ct_safe_copy(void *to, const void *from, size_t bytes, ct_copied *copied) {
    return copy(to, from, bytes, 1, copied);
}

int ct_safe_copy_swap(void *to, const void *from, size_t bytes, size_t element, ct_copied *copied) {
    if ((element == 2 || element == 4 || element == 8) && (bytes & (element - 1)) == 0)
        return copy(to, from, bytes, element, copied);
    if (copied)
        *copied = (ct_copied){0, 0};
    return EINVAL;
}
