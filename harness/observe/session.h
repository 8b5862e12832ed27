/* The parent's state during one run, whichever observer follows the child. What only one feature
 * needs belongs in a subscriber's state instead. */
#ifndef CT_OBSERVE_SESSION_H
#define CT_OBSERVE_SESSION_H

#include "base/clock.h"
#include "inspect/sanitizers/runtimes.h"
#include "inspect/symbols/stack.h"
#include "observe/capture.h"
#include "observe/mailbox.h"
#include "observe/observe.h"
#include "observe/threads.h"
#include "observe/waiter.h"

typedef struct {
    uintptr_t address;
    uint8_t original[16]; /* more than is patched, to recognise the same code after an exec */
    unsigned owners;      /* the bits of subscribers */
} ct_breakpoint;

struct ct_session {
    const ct_plan *plan;
    ct_observation *seen;
    ct_mailbox *mailbox;
    ct_capture capture;
    ct_waiter waiter;
    CT_ARRAY(ct_subscriber) subscribers; /* the observer's own and the plan's, in the plan's list */
    ct_threads threads;
    CT_ARRAY(ct_breakpoint) breakpoints;
    ct_stack_walker walker;
    uintptr_t harmless_pcs[61]; /* a hash table of instructions whose faults were recovered from */

    pid_t child;
    pid_t subreaper;       /* the process between us and the child, or 0 */
    size_t shared_modules; /* so many of our modules are the child's too; 0 after its exec */
    pid_t mapped_process;  /* whose map the observation's last one is, or 0 if it is out of date */
    const ct_runtimes *runtimes; /* with the child's addresses */
    uintptr_t code_shift;        /* from our own functions to the child's copies of them */
    bool has_execed;
    bool has_tracees;
    unsigned untraced; /* processes that we have let go of, and that still run */

    int timeout_ms;
    int64_t deadline;
    int64_t excused; /* how much of our own time has not been counted against the child */
    bool over;       /* the end is known, and only cleaning up is left */
};

/* Calls a hook of each subscriber that has it. */
#define CT_NOTIFY(session, hook, ...)                                                              \
    for (size_t ct_at = 0; ct_at < (session)->subscribers.count; ct_at++)                          \
        if ((session)->subscribers.items[ct_at].hook)                                              \
    (session)->subscribers.items[ct_at].hook(&(session)->subscribers.items[ct_at], __VA_ARGS__)

/* Gives the subscribers their state, and starts the clock. */
void ct_session_start(ct_session *session, ct_subscribers *subscribers);

/* Frees what the session has gathered, once the child is gone. */
void ct_session_close(ct_session *session);

/* Ends the run in an error. `error` is an errno value, or 0. */
void ct_session_fail(ct_session *session, const char *what, int error);

/* Ends the run before its fault, because the subject cannot serve it. Returns false. */
bool ct_session_give_up(ct_session *session, const char *format, ...) CT_PRINTF(2);

void ct_session_lose_status(ct_session *session);

/* Ends the run now. The child is then killed, if it is still there. */
void ct_session_end(ct_session *session, ct_end end);

/* The same, for an end that the timeline has already. */
void ct_session_conclude(ct_session *session, ct_end end);

/* Tells the subscribers. Unless the whole tree is observed, the child's end is the run's. */
void ct_session_process_ended(ct_session *session, pid_t process, int wait_status);

/* Gives the child this long from now, in place of what it had left. */
void ct_session_set_timeout(ct_session *session, int milliseconds);

/* The time since `start` was ours and not the child's, whose deadline moves by as much. */
void ct_session_excuse(ct_session *session, int64_t start);

/* Takes in what the child has said since the last look: that it is ready, and its findings. It
 * returns false if nothing more is to be recorded. */
bool ct_session_catch_up(ct_session *session);

/* Adds an event that is part of no story. With a stop, subscribers are shown it too. */
void ct_session_record(ct_session *session, ct_stop *stop, ct_event event);

/* Shows subscribers an event that the observation holds. */
void ct_session_publish(ct_stop *stop, ct_event event);

/* Waits for something to happen, but not past `until`, and takes in the child's output. */
void ct_session_pause(ct_session *session, int64_t until);

/* Lets the subscribers tick, and then pauses; if `is_busy`, for no time at all. Returns false,
 * instead, once the deadline has passed. Under a debugger it never does. */
bool ct_session_pass_time(ct_session *session, bool is_busy);

#endif
