#include "arch/signal_frame.h"

#include "base/memory.h"

#include <signal.h>

/* The frame begins with the handler's return address, and the context comes next. */
ct_signal_frame ct_signal_frame_at_entry(const ct_registers *registers, pid_t thread) {
    uintptr_t restorer = ct_registers_return_address(registers, thread);
    uintptr_t context = registers->rsp + sizeof restorer;
    return (ct_signal_frame){.context = context,
                             .entry_sp = registers->rsp,
                             .return_sp = context,
                             .restorer = restorer,
                             .anchor = registers->rsp,
                             .anchor_value = restorer};
}

void ct_registers_enter_handler(ct_registers *registers, uintptr_t handler, uintptr_t context) {
    registers->rip = handler;
    registers->rsp = context - sizeof(uintptr_t);
}

bool ct_registers_read_context(ct_registers *registers, pid_t thread, uintptr_t context) {
    ucontext_t copy = {0};
    const size_t size = offsetof(ucontext_t, uc_sigmask);
    bool is_whole = ct_memory_read(thread, context, &copy, size) == size;
    ct_registers_from_context(registers, &copy);
    return is_whole;
}

bool ct_signal_leaves_pc_after(int signo) {
    return signo == SIGTRAP || signo == SIGSYS;
}

bool ct_is_bare_trampoline(pid_t thread, uintptr_t pc) {
    (void)thread, (void)pc;
    return false;
}
