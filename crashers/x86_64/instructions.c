/* Faults that need one particular instruction. Each is volatile assembly, which no optimiser
 * removes or rewrites. */
#include "crashers/crasher.h"

#include <stdint.h>
#include <sys/syscall.h>

enum {
    X87_DEFAULT_CONTROL = 0x037f,
    X87_ZERO_DIVIDE_MASK = 0x0004,
    X87_ENVIRONMENT_BYTES = 28,
    RFLAGS_ALIGNMENT_CHECK = 1 << 18,
};

/* Steps over the red zone to edit the flags, and puts rsp back so that unwinding stays right. */
#define EDIT_RFLAGS(instruction)                                                                   \
    "lea -128(%%rsp), %%rsp\n\t"                                                                   \
    "pushfq\n\t" instruction ", (%%rsp)\n\t"                                                       \
    "popfq\n\t"                                                                                    \
    "lea 128(%%rsp), %%rsp\n\t"

static _Alignas(16) const char aligned_bytes[32];

/* One block, so that the compiler puts nothing in between. The x87 unit delivers an exception only
 * at its next instruction, here the fstp; fninit drops it without delivering it again. */
CT_CRASHER(x87_div) void ct_crash_x87_div(void) {
    static const uint16_t control = X87_DEFAULT_CONTROL & ~X87_ZERO_DIVIDE_MASK;
    static const float zero = 0.0F;
    char saved[X87_ENVIRONMENT_BYTES];
    CT_MARK_BEGIN();
    __asm__ volatile("fnstenv %[saved]\n\t"
                     "fninit\n\t"
                     "fldcw %[control]\n\t"
                     "fld1\n\t"
                     "fdivs %[zero]\n\t"
                     "fstp %%st(0)\n\t"
                     "fninit\n\t"
                     "fldenv %[saved]"
                     : [saved] "=m"(saved)
                     : [control] "m"(control), [zero] "m"(zero)
                     : "st");
    CT_MARK_END();
}

/* The address is pinned to rax: through rbp or rsp the same load raises SIGBUS. */
CT_CRASHER(non_canonical) void ct_crash_non_canonical(void) {
    CT_MARK_BEGIN();
    __asm__ volatile("movl (%0), %%ecx" : : "a"(UINT64_C(1) << 63) : "rcx");
    CT_MARK_END();
}

/* From C, a compiler that saw the misalignment would choose movups, which allows it. */
CT_CRASHER(misaligned_sse) void ct_crash_misaligned_sse(void) {
    CT_MARK_BEGIN();
    __asm__ volatile("movaps (%0), %%xmm0" : : "a"(aligned_bytes + 1) : "xmm0");
    CT_MARK_END();
}

/* No C construct yields this instruction. */
CT_CRASHER(privileged) void ct_crash_privileged(void) {
    CT_MARK_BEGIN();
    __asm__ volatile("hlt");
    CT_MARK_END();
}

/* One block, so that no access of the compiler's own runs while the flag is set. */
CT_CRASHER(alignment_check) void ct_crash_alignment_check(void) {
    CT_MARK_BEGIN();
    __asm__ volatile(EDIT_RFLAGS("orq %[flag]") "movl (%[odd]), %%ecx\n\t" //
                     EDIT_RFLAGS("andq %[others]")
                     :
                     : [odd] "a"(aligned_bytes + 1), [flag] "i"(RFLAGS_ALIGNMENT_CHECK),
                       [others] "i"(~RFLAGS_ALIGNMENT_CHECK)
                     : "rcx", "cc");
    CT_MARK_END();
}

/* Not __builtin_trap, after which the compiler emits no code to resume in. */
CT_CRASHER(undefined_instruction) void ct_crash_undefined_instruction(void) {
    CT_MARK_BEGIN();
    __asm__ volatile("ud2");
    CT_MARK_END();
}

/* Assembly, because gcc has no builtin for a trap that can be resumed. */
CT_CRASHER(breakpoint) void ct_crash_breakpoint(void) {
    CT_MARK_BEGIN();
    __asm__ volatile("int3");
    CT_MARK_END();
}

/* Assembly keeps the call in this function rather than in the C library. */
CT_CRASHER(seccomp) void ct_crash_seccomp(void) {
    if (!ct_filter_closing())
        return;
    long number = SYS_close;
    CT_MARK_BEGIN();
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"((long)CT_TRAPPED_DESCRIPTOR)
                     : "rcx", "r11", "memory");
    CT_MARK_END();
}
