/* What subscribers do to traced threads. */
#ifndef CT_OBSERVE_TRACER_CONTROL_H
#define CT_OBSERVE_TRACER_CONTROL_H

#include "observe/session.h"
#include "observe/tracer/ptrace.h"

#include <sys/syscall.h>

/* Returns `is_done`. A failure is the session's error, unless the thread has been killed: its end
 * will tell about that. */
bool ct_stop_check(const ct_stop *stop, bool is_done, const char *what);

/* For a thread that is stopped. Returns false if it has been killed. */
bool ct_stop_open(ct_stop *stop, ct_session *session, ct_thread *thread, ct_stop_kind kind);

static inline bool ct_stop_is_bell(const ct_stop *stop, ct_bell bell) {
    return stop->kind == CT_STOP_BELL && stop->signal.si_value.sival_int == (int)bell;
}

/* Whether code of arch/planted.h is speaking to the tracer. */
static inline bool ct_stop_is_marked_call(const ct_stop *stop, uint64_t mark) {
    return stop->kind == CT_STOP_SYSCALL_ENTRY && stop->call.number == SYS_getpid &&
           stop->call.arguments[3] == mark;
}

/* Call it before all of a thread's registers are kept, compared or replaced. If the thread is
 * entering a system call, that may be skipped, with no stop at its exit. */
void ct_stop_reveal_registers(ct_stop *stop);

void ct_stop_set_registers(ct_stop *stop, const ct_registers *registers);
void ct_stop_set_pc(ct_stop *stop, uintptr_t pc);
void ct_stop_write(const ct_stop *stop, uintptr_t address, const void *bytes, size_t size);

/* Whether no handler will run for this signal. It works under the recorder too. */
bool ct_stop_signal_is_fatal(const ct_stop *stop, int signo);

bool ct_thread_wants_syscalls(const ct_session *session, const ct_thread *thread);

/* Lets a stopped thread go on, as its fields and the subscribers ask. */
void ct_thread_resume(const ct_session *session, ct_thread *thread);

/* Ends the hold on a thread. That of the stop itself goes on when the stop has been dealt with. */
void ct_thread_release(const ct_stop *stop, ct_thread *thread);

/* Call it at each stop. Returns whether the thread had been resumed for one step. */
bool ct_thread_end_step(ct_thread *thread);

/* What a stop is, as far as its wait status tells. */
ct_stop_kind ct_stop_kind_of(int wait_status);

/* Waits for one thread's next stop, while the others' stops wait. Unless the caller resumes the
 * thread, the tracer's loop still gets that stop, as it gets the thread's end. Returns false, with
 * ESRCH or ETIMEDOUT, if no stop came that the thread could go on from. */
bool ct_thread_await(ct_session *session, const ct_thread *thread, int64_t until,
                     ct_stop_kind *kind);

#endif
