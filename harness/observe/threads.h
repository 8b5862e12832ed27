/* The threads of a run, and how far each is in handling a fault. */
#ifndef CT_OBSERVE_THREADS_H
#define CT_OBSERVE_THREADS_H

#include "arch/signal_frame.h"
#include "observe/subscriber.h"
#include "observe/tracer/affinity.h"

#include <sys/queue.h>

/* A fault that a thread has taken. */
typedef struct {
    ct_story *story; /* NULL for none */
    uint32_t serial;
    int signo;
    uintptr_t address;
    ct_registers registers;
    /* From when its handler is entered: */
    ct_signal_frame frame;
    uintptr_t stack_low; /* the bottom of the alternate stack if the handler is on it, else 0 */
    uint64_t saved_mask; /* that its return will restore; all ones if that is not known */
    bool blocks_signal;  /* it has had its own signal blocked all along */
} ct_taken_fault;

typedef enum {
    CT_THREAD_RUNNING,
    CT_THREAD_ENTERING, /* stepping into the handler of `latest` */
    CT_THREAD_RESUMED,  /* back from `latest`, and not yet seen to have got any further */
} ct_thread_state;

struct ct_thread {
    pid_t id;
    pid_t process;

    ct_thread_state state;
    ct_taken_fault latest;
    CT_ARRAY(ct_taken_fault) handlers; /* those that it is in, outermost first */
    ct_taken_fault left;               /* the last that it seemed to jump out of */
    ct_registers resumed_with;
    unsigned repeats;        /* of `latest`, with no progress between them */
    bool runs_crasher;       /* its faults are provoked ones */
    uintptr_t diverted_from; /* the provoked fault after which it went off to other code, or 0 */
    bool is_in_stub;         /* its system calls are those of a fault that is being placed */
    bool is_exiting;

    /* How the tracer is to resume it. Subscribers may set these. */
    int signal_due;
    bool wants_step;
    bool wants_step_with_signal; /* to its handler, where wants_step would let the thread run */
    bool is_held;                /* until ct_thread_release */
    bool is_detached;            /* by a subscriber, so it is to be forgotten */

    /* The tracer's own: */
    ct_syscall call;
    bool is_stepping;
    bool step_unblocked_trap;
    bool has_failed_atomic;        /* see ct_atomic_sequence_exits */
    bool has_hardware_breakpoints; /* that stand in for one step */
    ct_pin pin;                    /* for one step */
    uintptr_t stepping_over;       /* a breakpoint that is out for one step */
    enum { CT_EXIT_STOP_INHERITED, CT_EXIT_STOP_OFF, CT_EXIT_STOP_ON } exit_stop;
    TAILQ_ENTRY(ct_thread) neighbours;
    max_align_t subscribers_states[];
};

/* Oldest first. */
typedef struct {
    TAILQ_HEAD(, ct_thread) list;
    size_t count;
    size_t state_size; /* of all subscribers together */
} ct_threads;

#define CT_EACH_THREAD(thread, threads)                                                            \
    for (ct_thread * (thread) = TAILQ_FIRST(&(threads)->list); (thread);                           \
         (thread) = TAILQ_NEXT(thread, neighbours))

ct_thread *ct_threads_find(const ct_threads *threads, pid_t id);

/* `child` is the run's first process. Returns NULL when memory runs out. */
ct_thread *ct_threads_add(ct_threads *threads, pid_t id, pid_t child);

/* NULL is allowed. */
void ct_threads_remove(ct_threads *threads, ct_thread *thread);

static inline void *ct_thread_state_of(const ct_subscriber *subscriber, const ct_thread *thread) {
    return (char *)thread->subscribers_states + subscriber->thread_state_offset;
}

/* The innermost fault whose handler the thread is in, or NULL. */
static inline ct_taken_fault *ct_thread_handling(const ct_thread *thread) {
    return thread->handlers.count ? &thread->handlers.items[thread->handlers.count - 1] : NULL;
}

/* What some thread of the process is handling, or NULL. A familiar fault is the last choice. */
ct_taken_fault *ct_threads_any_handling(const ct_threads *threads, pid_t process);

#endif
