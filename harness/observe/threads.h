/* The traced threads of a run, and how far each is in handling a fault. */
#ifndef CT_OBSERVE_THREADS_H
#define CT_OBSERVE_THREADS_H

#include "base/array.h"
#include "inspect/registers.h"

/* A fault that a thread has taken. */
typedef struct {
    uint32_t serial;
    uint32_t root;
    int signo;
    uintptr_t address;
    ct_registers registers;
    /* From when its handler is entered: */
    uintptr_t entry_sp;
    uintptr_t restorer;  /* the handler's return address */
    uintptr_t stack_low; /* the bottom of the alternate stack if the handler is on it, else 0 */
} ct_taken_fault;

typedef enum {
    CT_THREAD_RUNNING,
    CT_THREAD_ENTERING,  /* stepping into the handler of `latest` */
    CT_THREAD_RETURNING, /* inside the sigreturn that ends the handling of `latest` */
    CT_THREAD_RESUMED,   /* back from `latest`, and has made no system call since */
} ct_thread_state;

typedef struct {
    pid_t id;
    pid_t process;
    ct_thread_state state;
    ct_taken_fault latest;
    CT_ARRAY(ct_taken_fault) handling; /* the handlers that it is in, outermost first */
    ct_registers resumed_with;
    unsigned repeats; /* of `latest`, with no progress between them */
    /* A handler that seems to have been left may only have moved to another stack, so the thread's
     * system calls are followed a while longer, in case it returns after all. */
    ct_taken_fault left;
    unsigned patience;
    uintptr_t stepping_over; /* a watched function whose breakpoint is out for one step */
    bool is_stepping;
    bool step_unblocked_trap;
    bool is_new_image; /* it has not yet returned from exec */
    bool is_in_stub;
    bool is_interrupted;
    bool is_exiting;
    unsigned syscall_stops; /* how many more it makes outside any handler */
    enum { CT_STAYS, CT_LEAVES, CT_LEAVES_LAST } departure;
} ct_thread;

#define CT_EVERY_SYSCALL (~0U)

typedef CT_ARRAY(ct_thread) ct_threads;

ct_thread *ct_threads_find(ct_threads *threads, pid_t id);

/* Adds a thread at its first stop. Returns NULL when memory runs out. Other threads may move. */
ct_thread *ct_threads_add(ct_threads *threads, pid_t id);

void ct_threads_remove(ct_threads *threads, pid_t id);
void ct_threads_free(ct_threads *threads);

/* The innermost fault whose handler the thread is in, or NULL. */
ct_taken_fault *ct_thread_handling(const ct_thread *thread);

/* Some thread of the process that is in a handler, or NULL. */
ct_thread *ct_threads_any_handling(ct_threads *threads, pid_t process);

#endif
