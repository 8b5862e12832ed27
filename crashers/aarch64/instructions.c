/* Faults that need one particular instruction. Each is volatile assembly, which no optimiser
 * removes or rewrites. */
#include "crashers/catalogue.h"
#include "crashers/crasher.h"

#include <sys/syscall.h>

static _Alignas(16) const char aligned_bytes[32];

/* The top byte is a tag, which loads ignore. Bit 54 is beyond any address space. */
CT_CRASHER(non_canonical) void ct_crash_non_canonical(void) {
    const void *beyond = (const void *)(UINT64_C(1) << 54);
    ct_note_target(beyond);
    CT_MARK_BEGIN();
    __asm__ volatile("ldr wzr, [%0]" : : "r"(beyond));
    CT_MARK_END();
}

/* Newer processors allow any address, so long as the word stays within 16 aligned bytes. */
CT_CRASHER(misaligned_exclusive) void ct_crash_misaligned_exclusive(void) {
    const char *straddling = aligned_bytes + 15;
    ct_note_target(straddling);
    CT_MARK_BEGIN();
    __asm__ volatile("ldxr wzr, [%0]" : : "r"(straddling));
    CT_MARK_END();
}

/* The function is real, so the crasher returns if a handler rounds the PC down. */
CT_CRASHER(misaligned_pc) void ct_crash_misaligned_pc(void) {
    void (*volatile function)(void) = (void (*)(void))((uintptr_t)ct_stubs_end + 2);
    function();
    CT_KEEP_FRAME();
}

/* No C construct yields this instruction. */
CT_CRASHER(privileged) void ct_crash_privileged(void) {
    CT_MARK_BEGIN();
    __asm__ volatile("mrs xzr, sctlr_el1");
    CT_MARK_END();
}

/* __builtin_trap would be a brk, with no code after it to resume in. */
CT_CRASHER(undefined_instruction) void ct_crash_undefined_instruction(void) {
    CT_MARK_BEGIN();
    __asm__ volatile("udf 0");
    CT_MARK_END();
}

/* Unlike x86-64's int3, it leaves the PC on itself, and traps again if its handler only returns. */
CT_CRASHER(breakpoint) void ct_crash_breakpoint(void) {
    CT_MARK_BEGIN();
    __asm__ volatile("brk 0");
    CT_MARK_END();
}

/* Assembly keeps the call in this function rather than in the C library. */
CT_CRASHER(seccomp) void ct_crash_seccomp(void) {
    if (!ct_filter_closing())
        return;
    CT_MARK_BEGIN();
    __asm__ volatile("mov x8, %0\n\tmov x0, %1\n\tsvc 0"
                     :
                     : "i"(SYS_close), "r"((long)CT_TRAPPED_DESCRIPTOR)
                     : "x0", "x8", "memory");
    CT_MARK_END();
}
