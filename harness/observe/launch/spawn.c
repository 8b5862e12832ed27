/* One run from start to end: what it needs, the choice of observer, the fork, and cleaning up. */
#include "base/pages.h"
#include "inspect/sanitizers/runtimes.h"
#include "observe/child/sanitizers.h"
#include "observe/child/start.h"
#include "observe/launch/collect.h"
#include "observe/launch/inherited_leaks.h"
#include "observe/launch/reexec.h"
#include "observe/launch/subreaper.h"
#include "observe/recorder/reader.h"
#include "observe/sanitizers/blind_spots.h"
#include "observe/sanitizers/sanitizers.h"
#include "observe/subscribers/subscribers.h"
#include "observe/tracer/ptrace.h"
#include "observe/tracer/ptrace_support.h"
#include "observe/tracer/tracer.h"

#include <errno.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/single_threaded.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct launch {
    ct_session session;
    ct_child_setup setup;
    ct_lent_stack lent_stack;
    ct_ticket *ticket; /* it holds the mailbox of a re-executed child */
    bool may_record;   /* if a debugger has taken the child */
    LIST_ENTRY(launch) neighbours;
} launch;

/* Guarded by the library's lock. */
CT_WRITTEN_IN_EACH_RUN static LIST_HEAD(, launch) launches = LIST_HEAD_INITIALIZER(launches);

/* In a child, LeakSanitizer no longer looks at the stacks of the host's other threads. */
static void keep_other_sessions_reachable(const launch *own) {
    void (*add_root)(const void *, size_t) = ct_linked_runtimes()->add_leak_root;
    const launch *other = NULL;
    LIST_FOREACH(other, &launches, neighbours) {
        if (other != own && add_root) {
            add_root(other, sizeof *other);
            add_root(other->session.seen, sizeof *other->session.seen);
        }
    }
    LIST_INIT(&launches);
}

/* One mailbox is kept from run to run: a new one costs a tenth of a run. A fork of the host shares
 * it, and so must not use it. */
CT_WRITTEN_IN_EACH_RUN static struct {
    ct_mailbox *mailbox;
    pid_t owner;
} spare;

static void *take_mailbox(pid_t self) {
    ct_mailbox *kept = spare.owner == self ? spare.mailbox : NULL;
    spare.mailbox = NULL;
    if (kept)
        return memset(kept, 0, sizeof *kept);
    return mmap(NULL, sizeof *kept, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

static void give_back_mailbox(const ct_session *session, pid_t self) {
    /* Where something of the run may have outlived it, that could still write there. */
    if (spare.mailbox || session->seen->error[0]) {
        munmap(session->mailbox, sizeof(ct_mailbox));
        return;
    }
    spare.mailbox = session->mailbox;
    spare.owner = self;
}

static bool open_launch(launch *self) {
    ct_session *session = &self->session;
    LIST_INSERT_HEAD(&launches, self, neighbours);
    if (session->seen->is_recorded && !session->plan->reexec)
        ct_lent_stack_open(&self->lent_stack);
    pid_t observer = getpid();
    self->setup = (ct_child_setup){ct_look_at_cores(),
                                   ct_loaded_modules(),
                                   ct_sanitizers_have_log_paths(),
                                   self->lent_stack.start,
                                   observer,
                                   observer};
    session->shared_modules = self->setup.modules.count;
    session->runtimes = ct_linked_runtimes();
    session->seen->err.is_roomy = session->plan->is_verbatim;
    ct_waiter_open(&session->waiter);
    int error = ct_capture_open(&session->capture, ct_linked_runtimes()->sanitizer_count > 0);
    void *shared = error                   ? MAP_FAILED
                   : session->plan->reexec ? (self->ticket = ct_ticket_open(session, &self->setup))
                                           : take_mailbox(observer);
    if (error)
        ct_session_fail(session, "cannot make a pipe for the child's output", error);
    else if (shared == MAP_FAILED)
        ct_session_fail(session, "cannot map memory for the child", errno);
    else
        session->mailbox = shared;
    return session->mailbox;
}

/* What neither a tracer nor a subreaper knows of can be found only by its process group. */
static void kill_unfollowed(const ct_session *session) {
    if (session->child <= 0 || !(session->plan->reexec || session->seen->is_recorded))
        return;
    kill(-session->child, SIGKILL);
    if (waitpid(session->child, NULL, WNOHANG) == 0 && kill(session->child, SIGKILL) == 0)
        TEMP_FAILURE_RETRY(waitpid(session->child, NULL, 0));
}

static void close_launch(launch *self) {
    ct_session *session = &self->session;
    ct_session_close(session);
    if (!session->subreaper)
        kill_unfollowed(session);
    ct_subreaper_dismiss(session);
    if (session->mailbox) {
        ct_session_collect(session);
        if (self->ticket)
            ct_ticket_close(self->ticket, session);
        else
            give_back_mailbox(session, self->setup.observer);
    }
    ct_lent_stack_close(&self->lent_stack);
    ct_capture_close(&session->capture);
    ct_waiter_close(&session->waiter);
    LIST_REMOVE(self, neighbours);
}

/* A traced child's status always reaches its tracer, but one that we let go of is the host's. */
static bool needs_subreaper(const ct_session *session) {
    struct sigaction action;
    if (session->seen->is_recorded || (!session->plan->reexec && ct_inherited_leaks_may_change()))
        return true;
    return ct_linked_runtimes()->check_for_leaks && sigaction(SIGCHLD, NULL, &action) == 0 &&
           (action.sa_handler != SIG_DFL || (action.sa_flags & SA_NOCLDWAIT));
}

static void add_tracers_subscribers(const ct_plan *plan, ct_subscribers *all) {
    if (ct_linked_runtimes()->dump_coverage)
        ct_subscribe(all, ct_coverage_saver());
    if (!plan->whole_tree)
        ct_subscribe(all, ct_report_hooks());
    ct_subscribe(all, ct_tracer_pid_hider());
    ct_subscribe(all, ct_leak_check_detacher());
    ct_subscribe(all, ct_thread_lender());
    ct_subscribe_first(all, ct_handler_follower());
}

/* Returns 0, or the errno value with which ptrace was refused. */
static int attach(launch *self) {
    ct_session *session = &self->session;
    if (ct_ptrace_seize(session->child, session->plan->stop_at_exit))
        return 0;
    int refusal = errno;
    /* A debugger follows only this child, and would not see one that took its place. */
    if (self->may_record && ct_is_debugged(session->child)) {
        session->seen->tracer_obstacle = "a debugger has taken the child";
        session->seen->is_recorded = true;
        return 0;
    }
    kill(session->child, SIGKILL);
    if (!session->subreaper)
        TEMP_FAILURE_RETRY(waitpid(session->child, NULL, 0));
    return refusal;
}

static int observe(launch *self, ct_subscribers *subscribers) {
    ct_session *session = &self->session;
    session->seen->child = session->child;
    int refusal = session->seen->is_recorded ? 0 : attach(self);
    if (refusal)
        return refusal;
    ct_subscribe_first(subscribers, ct_blind_spot_finder());
    if (!session->seen->is_recorded)
        add_tracers_subscribers(session->plan, subscribers);
    if (self->ticket)
        ct_subscribe(subscribers, ct_reexec_greeter());
    ct_session_start(session, subscribers);
    if (session->seen->is_recorded)
        ct_recorder_run(session, &self->lent_stack);
    else
        ct_tracer_run(session);
    return 0;
}

/* The child starts on our processor, but has the host's affinity back before it passes the gate.
 * Where the host has threads we do not spin, and an atfork handler may start the child's. */
static pid_t fork_here(void) {
    ct_pin pin = {0};
    if (__libc_single_threaded && !(ct_linked_runtimes()->tools & CT_TOOL_TSAN))
        ct_pin_here(&pin, 0);
    pid_t child = fork();
    if (child == 0)
        return 0;
    int error = errno;
    ct_pin inherited = pin;
    if (child > 0)
        ct_unpin(&inherited, child);
    ct_unpin(&pin, 0);
    errno = error;
    return child;
}

/* Returns true in the child. */
static bool fork_child(launch *self) {
    ct_session *session = &self->session;
    session->child =
        needs_subreaper(session) ? ct_subreaper_fork(session, &self->setup.parent) : fork_here();
    if (session->child < 0)
        ct_session_fail(session, "cannot fork", errno);
    if (session->child != 0)
        return false;
    keep_other_sessions_reachable(self);
    ct_child_start(session, &self->setup);
    return true;
}

static bool fork_with(const ct_plan *plan, ct_subscribers *subscribers, ct_observation *seen,
                      bool may_record, int *refusal) {
    launch self = {.session = {.plan = plan, .seen = seen}, .may_record = may_record};
    ct_session *session = &self.session;
    bool is_open = open_launch(&self);
    if (is_open && self.ticket)
        ct_reexec_start(self.ticket, session, needs_subreaper(session));
    else if (is_open && fork_child(&self))
        return true;
    if (!session->over)
        *refusal = observe(&self, subscribers);
    close_launch(&self);
    return false;
}

typedef enum { EITHER, TRACER, RECORDER, MISSPELT } choice;

static choice chosen_observer(void) {
    const char *name = getenv("CRASHTEST_OBSERVER");
    if (!name || !*name)
        return EITHER;
    if (strcasecmp(name, "tracer") == 0)
        return TRACER;
    return strcasecmp(name, "recorder") == 0 ? RECORDER : MISSPELT;
}

/* Returns NULL if the tracer is worth trying. */
static const char *tracer_obstacle(choice chosen) {
    const char *obstacle = ct_obstacle_to_tracing();
    if (chosen == RECORDER)
        return "CRASHTEST_OBSERVER=recorder is set";
    return obstacle || chosen == TRACER ? obstacle : ct_hazard_to_tracing();
}

bool ct_observe_fork(const ct_plan *plan, ct_subscribers *subscribers, ct_observation *seen) {
    choice chosen = chosen_observer();
    if (chosen == MISSPELT) {
        ct_observation_fail(seen, "CRASHTEST_OBSERVER must be tracer or recorder", 0);
        return false;
    }
    int refusal = 0;
    bool may_record = chosen != TRACER && !plan->needs_tracer;
    const char *obstacle = tracer_obstacle(chosen);
    if (!obstacle) {
        if (fork_with(plan, subscribers, seen, may_record, &refusal))
            return true;
        if (!refusal)
            return false;
        obstacle = ct_explain_refusal(refusal);
    }
    ct_observation_free(seen);
    seen->tracer_obstacle = obstacle;
    if (chosen == TRACER)
        ct_observation_fail(seen, obstacle, 0);
    seen->is_recorded = may_record;
    return seen->is_recorded && fork_with(plan, subscribers, seen, may_record, &refusal);
}
