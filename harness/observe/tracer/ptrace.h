/* Single requests about one traced thread. Those that return false leave the cause in errno; ESRCH
 * means that the thread was killed while it was stopped, and that its end will be reported. */
#ifndef CT_OBSERVE_TRACER_PTRACE_H
#define CT_OBSERVE_TRACER_PTRACE_H

#include "arch/registers.h"

#include <signal.h>

typedef enum { CT_RUN_FREELY, CT_RUN_TO_SYSCALL, CT_RUN_ONE_STEP } ct_pace;

bool ct_ptrace_seize(pid_t process, bool stop_at_exit);
bool ct_ptrace_stop_at_exit(pid_t thread, bool wanted);
bool ct_ptrace_resume(pid_t thread, ct_pace pace, int signo);
bool ct_ptrace_stay_stopped(pid_t thread);
bool ct_ptrace_interrupt(pid_t thread);
bool ct_ptrace_detach(pid_t thread, int signo);

bool ct_ptrace_get_registers(pid_t thread, ct_registers *registers);
bool ct_ptrace_set_registers(pid_t thread, const ct_registers *registers);

/* Keep these across any system call that a thread is made to make. */
void ct_ptrace_get_scalable(pid_t thread, ct_scalable_registers *scalable);
bool ct_ptrace_set_scalable(pid_t thread, const ct_scalable_registers *scalable);

/* `set` is an NT_* number of <elf.h>. Getting returns the size, or 0 if there is no such set. */
size_t ct_ptrace_get_register_set(pid_t thread, unsigned set, void *buffer, size_t capacity);
bool ct_ptrace_set_register_set(pid_t thread, unsigned set, const void *buffer, size_t size);

bool ct_ptrace_get_signal(pid_t thread, siginfo_t *info);
bool ct_ptrace_set_signal(pid_t thread, const siginfo_t *info);
bool ct_ptrace_is_at_syscall(pid_t thread);
bool ct_ptrace_get_message(pid_t thread, unsigned long *message);

/* At a system-call stop. The call is filled in only at an entry. */
bool ct_ptrace_get_syscall(pid_t thread, bool *is_entry, ct_syscall *call);

/* The blocked signals, or 0 on failure. */
uint64_t ct_ptrace_mask(pid_t thread);
bool ct_ptrace_set_mask(pid_t thread, uint64_t mask);

/* Writes even to code. */
bool ct_ptrace_write(pid_t thread, uintptr_t address, const void *bytes, size_t size);

#endif
