/* One run from start to end: what it needs, the choice of observer, the fork, and cleaning up. */
#include "base/pages.h"
#include "inspect/sanitizers/runtimes.h"
#include "observe/child/sanitizers.h"
#include "observe/child/start.h"
#include "observe/inherited_leaks.h"
#include "observe/keeper.h"
#include "observe/listener.h"
#include "observe/obstacle.h"
#include "observe/tracee.h"
#include "observe/tracer.h"
#include "observe/warm_up.h"

#include <errno.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Guarded by the library's lock. */
CT_WRITTEN_IN_EACH_RUN static LIST_HEAD(, ct_session)
    open_sessions = LIST_HEAD_INITIALIZER(open_sessions);

/* In a child, LeakSanitizer no longer looks at the stacks of the host's other threads. */
static void keep_other_sessions_reachable(const ct_session *own) {
    void (*add_root)(const void *, size_t) = ct_linked_runtimes()->add_leak_root;
    const ct_session *other = NULL;
    LIST_FOREACH(other, &open_sessions, neighbours) {
        if (other != own && add_root) {
            add_root(other, sizeof *other);
            add_root(other->seen, sizeof *other->seen);
        }
    }
    LIST_INIT(&open_sessions);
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

static void give_back_mailbox(const ct_session *session) {
    /* Where something of the run may have outlived it, that could still write there. */
    if (spare.mailbox || session->seen->error[0]) {
        munmap(session->mailbox, sizeof(ct_mailbox));
        return;
    }
    spare.mailbox = session->mailbox;
    spare.owner = session->parent;
}

static bool open_session(ct_session *session) {
    LIST_INSERT_HEAD(&open_sessions, session, neighbours);
    session->cores = ct_look_at_cores();
    session->modules = ct_loaded_modules();
    session->has_log_paths = ct_sanitizers_have_log_paths();
    ct_waiter_open(&session->waiter);
    int error = ct_capture_open(&session->capture, ct_linked_runtimes()->sanitizer_count > 0);
    if (error) {
        ct_session_fail(session, "cannot make a pipe for the child's output", error);
        return false;
    }
    if (!session->is_traced)
        ct_lent_stack_open(&session->lent_stack);
    void *shared = take_mailbox(session->parent);
    error = shared == MAP_FAILED ? errno : ct_coverage_open(&session->coverage);
    if (shared != MAP_FAILED)
        session->mailbox = shared;
    if (error)
        ct_session_fail(session, "cannot map memory for the child", error);
    return !error;
}

static void close_session(ct_session *session) {
    ct_keeper_dismiss(session);
    if (session->mailbox) {
        ct_session_collect(session);
        give_back_mailbox(session);
    }
    ct_threads_free(&session->threads);
    ct_callers_free(&session->callers);
    free(session->watches.list.items);
    ct_lent_stack_close(&session->lent_stack);
    ct_coverage_close(&session->coverage);
    ct_capture_close(&session->capture);
    ct_waiter_close(&session->waiter);
    LIST_REMOVE(session, neighbours);
}

/* A traced child's status always reaches its tracer, but one that we let go of is the host's. */
static bool needs_keeper(const ct_session *session) {
    struct sigaction action;
    if (!session->is_traced || ct_inherited_leaks_may_change())
        return true;
    return ct_linked_runtimes()->check_for_leaks && sigaction(SIGCHLD, NULL, &action) == 0 &&
           (action.sa_handler != SIG_DFL || (action.sa_flags & SA_NOCLDWAIT));
}

/* Returns 0, or the errno value with which ptrace was refused. */
static int observe(ct_session *session) {
    if (session->is_traced)
        ct_warm_up_child(session);
    session->seen->child = session->child;
    if (session->is_traced && !ct_tracee_seize(session->child, session->plan->stop_at_exit)) {
        int refusal = errno;
        kill(session->child, SIGKILL);
        if (!session->keeper)
            TEMP_FAILURE_RETRY(waitpid(session->child, NULL, 0));
        return refusal;
    }
    ct_session_set_timeout(session, session->plan->timeout_ms);
    if (session->is_traced)
        ct_tracer_run(session);
    else
        ct_listener_run(session);
    return 0;
}

static bool fork_with(const ct_plan *plan, ct_observation *seen, bool traced, int *refusal) {
    ct_session session = {.plan = plan, .seen = seen, .is_traced = traced, .parent = getpid()};
    seen->is_recorded = !traced;
    seen->is_program = plan->is_program;
    if (open_session(&session)) {
        pid_t parent = session.parent;
        /* The recorder has nothing to attach. */
        session.mailbox->gate = !traced;
        session.child = needs_keeper(&session) ? ct_keeper_fork(&session, &parent) : fork();
        if (session.child == 0) {
            keep_other_sessions_reachable(&session);
            ct_child_start(&session, parent);
            return true;
        }
        if (session.child < 0)
            ct_session_fail(&session, "cannot fork", errno);
        else
            *refusal = observe(&session);
    }
    close_session(&session);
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

bool ct_observe_fork(const ct_plan *plan, ct_observation *seen) {
    choice chosen = chosen_observer();
    if (chosen == MISSPELT) {
        ct_observation_fail(seen, "CRASHTEST_OBSERVER must be tracer or recorder", 0);
        return false;
    }
    int refusal = 0;
    const char *obstacle = tracer_obstacle(chosen);
    if (!obstacle) {
        if (fork_with(plan, seen, true, &refusal))
            return true;
        if (!refusal)
            return false;
        obstacle = ct_explain_refusal(refusal);
    }
    ct_observation_free(seen);
    seen->tracer_obstacle = obstacle;
    if (chosen == TRACER)
        ct_observation_fail(seen, obstacle, 0);
    else if (!plan->needs_tracer)
        return fork_with(plan, seen, false, &refusal);
    return false;
}
