/* The tracer's part in running a program: waiting until it is ready, putting a fault into it, and
 * knowing when a whole tree of processes is done. */
#ifndef CT_OBSERVE_PROGRAM_H
#define CT_OBSERVE_PROGRAM_H

#include "observe/released.h"
#include "observe/speaker.h"
#include "observe/stop.h"
#include "observe/threads.h"
#include "observe/tracee.h"

typedef enum {
    CT_AWAITING_READY,
    CT_AWAITING_REST, /* the victim has said that it is ready, and is finishing what it was doing */
    CT_AWAITING_STOP, /* it has been interrupted */
    CT_AWAITING_FAULT, /* it is running the stub */
    CT_FAULT_IS_IN,
    CT_VICTIM_IS_BACK,
} ct_injection_stage;

typedef struct {
    uintptr_t address;
    uint8_t original;
} ct_ready_breakpoint;

typedef struct {
    ct_injection_stage stage;
    int64_t next_tick;
    int64_t quiet_since; /* 0 while some thread is busy */
    /* Readiness: */
    ct_speakers speakers;
    pid_t last_writer; /* to the stream that the marker is awaited on */
    uint64_t output_searched;
    CT_ARRAY(ct_ready_breakpoint) breakpoints;
    /* The victim, and what it is to be put back to: */
    pid_t victim;
    pid_t victim_process;
    int64_t victim_cpu_time;
    ct_registers registers;
    ct_vector_registers vectors;
    uint64_t mask;
    unsigned repeats_left;
    /* The end: */
    bool child_has_ended;
    ct_end child_end;
    ct_released released;
    int64_t lingering_since; /* when what was to be judged ended, while others still ran */
} ct_program;

struct ct_session;

/* Each of these does nothing unless the plan is for a program. */
void ct_program_on_syscall(ct_stop *stop, ct_thread *thread, const ct_syscall *call);

/* Returns whether the signal was a breakpoint of ours, which is then dealt with. */
bool ct_program_on_signal(ct_stop *stop, ct_thread *thread, const siginfo_t *info);

/* At a stop where the thread is neither in a system call nor receiving a signal. */
void ct_program_on_rest(ct_stop *stop, ct_thread *thread);

/* Whether every thread must stop at each system call. */
bool ct_program_needs_syscalls(const struct ct_session *session);

/* These are only for a program. */
void ct_program_on_end(struct ct_session *session, pid_t process, int wait_status);
void ct_program_on_none_left(struct ct_session *session);

void ct_program_close(ct_program *program);

/* Does what is due, and returns when it next wants to be called. */
int64_t ct_program_tick(struct ct_session *session);

#endif
