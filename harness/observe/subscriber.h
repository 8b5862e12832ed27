/* A subscriber follows a run, and may steer it. Every hook is optional. Under the recorder, only
 * on_start, on_event, on_tick and on_close are called, and no thread can be steered. */
#ifndef CT_OBSERVE_SUBSCRIBER_H
#define CT_OBSERVE_SUBSCRIBER_H

#include "arch/registers.h"
#include "observation/observation.h"

#include <assert.h>

typedef struct ct_session ct_session;
typedef struct ct_thread ct_thread;
typedef struct ct_subscriber ct_subscriber;

typedef enum {
    CT_STOP_SIGNAL,     /* one of the subject's own, about to be delivered */
    CT_STOP_BELL,       /* a signal that is only a message to the tracer: see ct_bell */
    CT_STOP_BREAKPOINT, /* one of ours, with the PC on it */
    CT_STOP_STEP,
    CT_STOP_HANDLER, /* on the first instruction of a fault's handler */
    CT_STOP_SYSCALL_ENTRY,
    CT_STOP_SYSCALL_EXIT,
    CT_STOP_CREATING, /* a thread or a process; it is still in the system call */
    CT_STOP_EXEC,     /* likewise */
    CT_STOP_EXITING,
    CT_STOP_GROUP,   /* by SIGSTOP or its like */
    CT_STOP_RESTING, /* a new thread, or one that we interrupted */
} ct_stop_kind;

/* A thread that is stopped, and why. */
typedef struct {
    ct_session *session;
    ct_thread *thread;
    ct_stop_kind kind;
    ct_registers registers;
    siginfo_t signal; /* SIGNAL, BELL */
    ct_syscall call;  /* SYSCALL_ENTRY; SYSCALL_EXIT, if its entry was followed too */
    bool is_first;    /* the thread has just been created */
} ct_stop;

#define CT_NEVER INT64_MAX

struct ct_subscriber {
    void *context; /* its owner's */
    /* Each run gives it so many zeroed bytes as `state`, and so many for ct_thread_state. */
    size_t state_size;
    size_t thread_state_size;

    /* The child exists, and has not begun its set-up. */
    void (*on_start)(const ct_subscriber *self, ct_session *session);
    void (*on_stop)(const ct_subscriber *self, ct_stop *stop);
    /* Only for the breakpoints that it has set itself. */
    void (*on_breakpoint)(const ct_subscriber *self, ct_stop *stop);
    /* The event has been added to the observation, and its thread is still stopped. */
    void (*on_event)(const ct_subscriber *self, ct_stop *stop, const ct_event *event);
    /* The stop has been dealt with. This is the place to hold the thread, or to have it step. */
    void (*before_resume)(const ct_subscriber *self, ct_stop *stop);
    /* A thread's system calls are followed only while some subscriber asks for them. */
    bool (*wants_syscalls)(const ct_subscriber *self, const ct_session *session,
                           const ct_thread *thread);
    void (*on_process_end)(const ct_subscriber *self, ct_session *session, pid_t process,
                           ct_end end);
    /* Called before each sleep, and before a timeout. Returns when it must be called at the latest,
     * or CT_NEVER. */
    int64_t (*on_tick)(const ct_subscriber *self, ct_session *session, int64_t now);
    /* Every traced process is gone. */
    void (*on_close)(const ct_subscriber *self, ct_session *session);

    /* Filled in for a run: */
    void *state;
    size_t thread_state_offset;
    unsigned bit;
};

/* They are called in the order in which they were added. */
typedef struct {
    ct_subscriber items[24];
    size_t count;
} ct_subscribers;

static inline void ct_subscribe(ct_subscribers *subscribers, ct_subscriber subscriber) {
    assert(subscribers->count < CT_COUNT(subscribers->items));
    subscribers->items[subscribers->count++] = subscriber;
}

static inline void ct_subscribe_first(ct_subscribers *subscribers, ct_subscriber subscriber) {
    ct_subscribe(subscribers, subscriber);
    memmove(subscribers->items + 1, subscribers->items,
            (subscribers->count - 1) * sizeof subscriber);
    subscribers->items[0] = subscriber;
}

#endif
