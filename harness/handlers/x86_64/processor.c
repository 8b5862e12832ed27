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

/* A fault that some handler has queued again keeps its code, but arrives on the way out of a system
 * call, which leaves its return address in rcx. The address alone would not tell: valgrind gives
 * that of its own translation for a real fault. */
static bool was_queued_again(const siginfo_t *info, const greg_t *registers) {
    return (greg_t)info->si_addr != registers[REG_RIP] && registers[REG_RCX] == registers[REG_RIP];
}

bool ct_step_over_divide(const siginfo_t *info, void *context) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    /* Overflow is reported as FPE_INTDIV too. */
    if (info->si_code != FPE_INTDIV || was_queued_again(info, registers))
        return false;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the context holds the PC as an integer. */
    const uint8_t *code = (const uint8_t *)registers[REG_RIP];
    /* The processor has fetched the whole instruction, and the decoder stops at its end. */
    size_t length = ct_div_length(code, SIZE_MAX);
    registers[REG_RIP] += (greg_t)length;
    return length != 0;
}
