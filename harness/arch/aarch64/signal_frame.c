#include "arch/signal_frame.h"

#include "arch/aarch64/words.h"
#include "base/memory.h"

#include <signal.h>
#include <sys/syscall.h>

/* The frame is a siginfo and then a context. The first record after the context's registers holds
 * the vectors, and its header is a word that no handler changes. */
ct_signal_frame ct_signal_frame_at_entry(const ct_registers *registers, pid_t thread) {
    const uint64_t header = FPSIMD_MAGIC | (uint64_t)sizeof(struct fpsimd_context) << 32;
    uintptr_t sp = registers->user.sp;
    uintptr_t context = sp + sizeof(siginfo_t);
    return (ct_signal_frame){.context = context,
                             .entry_sp = sp,
                             .return_sp = sp,
                             .restorer = ct_registers_return_address(registers, thread),
                             .anchor = context + offsetof(ucontext_t, uc_mcontext.__reserved),
                             .anchor_value = header};
}

void ct_registers_enter_handler(ct_registers *registers, uintptr_t handler, uintptr_t context) {
    registers->user.pc = handler;
    registers->user.sp = context - sizeof(siginfo_t);
    registers->user.regs[CT_X_LINK] = 0;
}

void ct_registers_from_context(ct_registers *registers, const ucontext_t *context) {
    const mcontext_t *saved = &context->uc_mcontext;
    *registers = (ct_registers){{.sp = saved->sp, .pc = saved->pc, .pstate = saved->pstate}, -1, 0};
    for (size_t i = 0; i <= CT_X_LINK; i++)
        registers->user.regs[i] = saved->regs[i];
}

bool ct_registers_read_context(ct_registers *registers, pid_t thread, uintptr_t context) {
    ucontext_t copy = {0};
    const size_t size = offsetof(ucontext_t, uc_mcontext.__reserved);
    bool is_whole = ct_memory_read(thread, context, &copy, size) == size;
    ct_registers_from_context(registers, &copy);
    return is_whole;
}

bool ct_signal_leaves_pc_after(int signo) {
    return signo == SIGSYS;
}

bool ct_is_bare_trampoline(pid_t thread, uintptr_t pc) {
    const uint64_t mov_x8 = 0xd2800008;
    return ct_memory_word(thread, pc) == (mov_x8 | SYS_rt_sigreturn << 5 | (uint64_t)CT_SVC << 32);
}
