/* The parent's state during one run. Private to this folder. */
#ifndef CT_OBSERVE_SESSION_H
#define CT_OBSERVE_SESSION_H

#include "inspect/callers.h"
#include "inspect/sanitizers/runtimes.h"
#include "observe/capture.h"
#include "observe/child/isolate.h"
#include "observe/coverage.h"
#include "observe/lent_stack.h"
#include "observe/lockstep.h"
#include "observe/mailbox.h"
#include "observe/observe.h"
#include "observe/program.h"
#include "observe/stall.h"
#include "observe/threads.h"
#include "observe/waiter.h"
#include "observe/watch.h"

#include <signal.h>
#include <sys/queue.h>

typedef struct ct_session {
    const ct_plan *plan;
    ct_observation *seen;
    ct_mailbox *mailbox;
    ct_capture capture;
    ct_waiter waiter;
    ct_threads threads;
    ct_watches watches;
    ct_coverage coverage;
    ct_lent_stack lent_stack;
    ct_lockstep lockstep;
    ct_stall stall;
    ct_program program;
    ct_callers callers;
    int64_t time_on_callers;
    /* What the parent has looked up for the child: */
    ct_cores cores;
    ct_modules modules;
    bool has_log_paths;
    pid_t parent;
    pid_t keeper; /* or 0 */
    pid_t child;
    bool is_traced;   /* or else recorded */
    bool is_detached; /* the child is traced no longer */
    bool has_report_hooks;
    unsigned report_hook_hits;
    size_t findings_shown; /* to the plan */
    int timeout_ms;
    int64_t deadline;
    bool over;            /* the end is known, and only cleaning up is left */
    bool has_execed;      /* so the child's modules are no longer this process's */
    pid_t mapped_process; /* whose map the observation's last one is, or 0 if that is out of date */
    LIST_ENTRY(ct_session) neighbours;
} ct_session;

struct ct_stop {
    ct_session *session;
    pid_t thread;
    pid_t process;
    ct_registers registers;
};

void ct_session_fail(ct_session *session, const char *what, int error);
void ct_session_end(ct_session *session, ct_end end);
void ct_session_end_by_status(ct_session *session, int wait_status);
ct_end ct_session_ending(const ct_session *session, int wait_status);

/* Adds the end of a process to the timeline, and leaves the session running. */
void ct_session_record_end(ct_session *session, pid_t process, ct_end end);

void ct_session_lose_status(ct_session *session);

/* Completes the observation from the pipes and the mailbox, once the child is gone. */
void ct_session_collect(ct_session *session);

void ct_session_set_timeout(ct_session *session, int milliseconds);

/* Call it once the deadline has passed. Returns true if the plan has given the child more time. */
bool ct_session_extend(ct_session *session);

/* Adds CT_EVENT_READY if the child has passed that point since the last look. */
void ct_session_catch_up(ct_session *session, ct_stop *stop);

/* Notes what will be needed to name an address after the child is gone. */
ct_place ct_session_place(const ct_stop *stop, uintptr_t pc, bool is_after);

/* An event of the stopped thread, at its PC. */
ct_event ct_session_event(const ct_stop *stop, ct_event_kind kind);
ct_event ct_session_fault(const ct_stop *stop, const siginfo_t *info);

/* Adds the event, which gets its serial, and shows it to the driver. */
void ct_session_record(ct_stop *stop, ct_event *event);

/* Waits for something to happen, but not past `until`, and takes in the child's output. */
void ct_session_pause(ct_session *session, int64_t until);

#endif
