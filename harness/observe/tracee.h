/* Single requests about one traced thread. Those that return false leave the cause in errno; ESRCH
 * means that the thread was killed while it was stopped, and that its end will be reported. */
#ifndef CT_OBSERVE_TRACEE_H
#define CT_OBSERVE_TRACEE_H

#include "inspect/registers.h"

#include <signal.h>

typedef enum { CT_RUN_FREELY, CT_RUN_TO_SYSCALL, CT_RUN_ONE_STEP } ct_pace;
typedef enum { CT_ACTION_DEFAULT, CT_ACTION_IGNORE, CT_ACTION_HANDLER } ct_action;

typedef struct {
    bool is_entry;
    uint64_t number; /* this and the arguments are for an entry only */
    uint64_t arguments[4];
} ct_syscall;

static inline uint64_t ct_signal_bit(int signo) {
    return UINT64_C(1) << (signo - 1);
}

bool ct_tracee_seize(pid_t process, bool stop_at_exit);
bool ct_tracee_stop_at_exit(pid_t thread, bool wanted);
bool ct_tracee_resume(pid_t thread, ct_pace pace, int signo);
bool ct_tracee_stay_stopped(pid_t thread);
bool ct_tracee_interrupt(pid_t thread);
bool ct_tracee_detach(pid_t thread, int signo);

bool ct_tracee_get_registers(pid_t thread, ct_registers *registers);
bool ct_tracee_set_registers(pid_t thread, const ct_registers *registers);
bool ct_tracee_get_vectors(pid_t thread, ct_vector_registers *vectors);
bool ct_tracee_set_vectors(pid_t thread, const ct_vector_registers *vectors);
size_t ct_tracee_get_register_set(pid_t thread, unsigned set, void *buffer, size_t capacity);
bool ct_tracee_set_register_set(pid_t thread, unsigned set, const void *buffer, size_t size);
bool ct_tracee_get_signal(pid_t thread, siginfo_t *info);
bool ct_tracee_set_signal(pid_t thread, const siginfo_t *info);
bool ct_tracee_get_syscall(pid_t thread, ct_syscall *call);
bool ct_tracee_get_message(pid_t thread, unsigned long *message);
bool ct_tracee_get_mask(pid_t thread, uint64_t *mask);
bool ct_tracee_set_mask(pid_t thread, uint64_t mask);

/* Writes even to code. */
bool ct_tracee_write(pid_t thread, uintptr_t address, const void *bytes, size_t size);

/* What the thread's process does with a signal. The thread need not be traced. */
ct_action ct_tracee_action(pid_t thread, int signo);
bool ct_tracee_is_zombie(pid_t thread);

#endif
