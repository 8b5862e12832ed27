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

/* These return how many bytes they moved. gcc would pass a ct_copied back through memory, in a way
 * that stalls the processor for a sixth of a 4 KiB copy. */
static size_t move_up(uintptr_t to, uintptr_t from, size_t bytes, size_t element) {
    size_t done = ct_fast_mover(element, CT_UPWARDS)(to, from, bytes, element) - to;
    if (done < bytes)
        done =
            ct_exact_mover(element, CT_UPWARDS)(to + done, from + done, bytes - done, element) - to;
    return done;
}

static size_t move_down(uintptr_t to, uintptr_t from, size_t bytes, size_t element) {
    size_t left = ct_fast_mover(element, CT_DOWNWARDS)(to, from, bytes, element) - to;
    if (left > 0)
        left = ct_exact_mover(element, CT_DOWNWARDS)(to, from, left, element) - to;
    return bytes - left;
}

static inline bool would_overrun_source(uintptr_t to, uintptr_t from, size_t bytes) {
    return to > from && to - from < bytes;
}

static inline size_t move(uintptr_t to, uintptr_t from, size_t bytes, size_t element) {
    return would_overrun_source(to, from, bytes) ? move_down(to, from, bytes, element)
                                                 : move_up(to, from, bytes, element);
}

/* Not inlined, so that the usual path has no signal set in its frame. */
__attribute__((noinline)) static size_t move_unblocked(uintptr_t to, uintptr_t from, size_t bytes,
                                                       size_t element) {
    sigset_t before;
    ct_faults_unblock(&before);
    size_t moved = move(to, from, bytes, element);
    ct_faults_block_again(&before);
    return moved;
}

static inline int copy(uintptr_t to, uintptr_t from, size_t bytes, size_t element,
                       ct_copied *copied) {
    size_t moved =
        must_unblock() ? move_unblocked(to, from, bytes, element) : move(to, from, bytes, element);
    size_t offset = would_overrun_source(to, from, bytes) ? bytes - moved : 0;
    if (__msan_unpoison && moved)
        __msan_unpoison((void *)(to + offset), moved);
    if (copied)
        *copied = (ct_copied){offset, moved};
    return moved == bytes ? 0 : EFAULT;
}

int ct_safe_copy(void *to, const void *from, size_t bytes, ct_copied *copied) {
    return copy((uintptr_t)to, (uintptr_t)from, bytes, 1, copied);
}

int ct_safe_copy_swap(void *to, const void *from, size_t bytes, size_t element, ct_copied *copied) {
    if ((element == 2 || element == 4 || element == 8) && (bytes & (element - 1)) == 0)
        return copy((uintptr_t)to, (uintptr_t)from, bytes, element, copied);
    if (copied)
        *copied = (ct_copied){0, 0};
    return EINVAL;
}
