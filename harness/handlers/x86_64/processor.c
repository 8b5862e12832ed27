/* The x86-64 flags and signal context. All of it is async-signal-safe. */
#include "handlers/processor.h"

#include <crashtest/handlers.h>

#include <ucontext.h>

enum { ALIGNMENT_CHECK_FLAG = 1 << 18 };

/* The compiler may keep data in the 128 bytes beneath the stack pointer, where a push lands. */
#define BENEATH_RED_ZONE(code) "lea -128(%%rsp), %%rsp\n\t" code "\n\tlea 128(%%rsp), %%rsp"

bool ct_swap_alignment_check(bool enabled) {
    uint64_t flags = 0;
    __asm__ volatile(BENEATH_RED_ZONE("pushfq\n\tpop %0") : "=r"(flags));
    bool was_enabled = (flags & ALIGNMENT_CHECK_FLAG) != 0;
    if (was_enabled != enabled) {
        flags ^= ALIGNMENT_CHECK_FLAG;
        __asm__ volatile(BENEATH_RED_ZONE("push %0\n\tpopfq") : : "r"(flags) : "cc", "memory");
    }
    return was_enabled;
}

bool ct_step_over_divide(const siginfo_t *info, void *context) {
    greg_t *pc = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    /* Overflow is reported as FPE_INTDIV too. A fault that some handler has queued again keeps its
     * code, but arrives at another address. */
    if (info->si_code != FPE_INTDIV || (greg_t)info->si_addr != *pc)
        return false;
    /* The processor has fetched the whole instruction, and the decoder stops at its end. */
    size_t length = ct_div_length(info->si_addr, SIZE_MAX);
    *pc += (greg_t)length;
    return length != 0;
}
