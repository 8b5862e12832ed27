#include "run/clause_watch.h"

#include "inspect/sanitizers/runtimes.h"
#include "judge/clauses.h"
#include "observe/child/child.h"
#include "observe/places.h"
#include "observe/subscribers/subscribers.h"
#include "observe/tracer/breakpoints.h"
#include "observe/tracer/control.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <unistd.h>

/* Judging, with its searches of the output, is not the child's time. */
static bool would_fail(const ct_clause_watch *watch, ct_session *session, ct_end end) {
    ct_clauses clauses = watch->claims->clauses;
    int64_t start = ct_now();
    if (ct_clauses_find(clauses, CT_CLAUSE_STDOUT) || ct_clauses_find(clauses, CT_CLAUSE_STDERR) ||
        ct_clauses_matcher(clauses))
        ct_capture_drain(&session->capture, session->seen);
    const ct_end so_far = session->seen->end;
    session->seen->end = end;
    ct_judgement judgement = {0};
    ct_judge_case(watch->claims, session->seen, &judgement);
    session->seen->end = so_far;
    ct_text_free(&judgement.reason);
    ct_session_excuse(session, start);
    const ct_matcher *matcher = ct_clauses_matcher(clauses);
    return judgement.verdict != CT_PASSED ||
           (matcher && (matcher->flags & CRASHTEST_EXPECTS_EXIT) && end.how == CT_END_KILLED);
}

static bool is_failing_at(const ct_clause_watch *watch, ct_stop *stop, const ct_fault *fault) {
    ct_clauses clauses = watch->claims->clauses;
    const ct_observation *seen = stop->session->seen;
    const ct_end death = {CT_END_KILLED, fault->signo};
    /* The order saves the most work: one fault usually passes, and many are usually harmless. */
    if (fault != ct_first_fault(seen))
        return ct_stop_signal_is_fatal(stop, fault->signo) &&
               would_fail(watch, stop->session, death);
    if (!ct_clauses_find(clauses, CT_CLAUSE_LAST_FAULT) &&
        ct_fault_breaks_clauses(seen, fault, clauses))
        return true;
    return would_fail(watch, stop->session, death) && ct_stop_signal_is_fatal(stop, fault->signo);
}

static void read_marking(const ct_stop *stop, const ct_fault *fault) {
    int64_t start = ct_now();
    ct_story_find(fault->story, fault->serial)->marking =
        ct_fault_is_bad_jump(fault)
            ? CT_MARKING_OUTSIDE
            : ct_marking_read(fault->thread, fault->at.pc - fault->at.is_after);
    ct_session_excuse(stop->session, start);
}

/* Following a fault takes far longer than handling it, so each that is asked for is progress. */
static void renew_timeout(ct_clause_watch *watch, ct_session *session) {
    const ct_clause *faults = ct_clauses_find(watch->claims->clauses, CT_CLAUSE_FAULTS);
    uint64_t count = session->seen->fault_count;
    if (faults && count <= faults->first && count > watch->faults_seen)
        ct_session_set_timeout(session, session->timeout_ms);
    watch->faults_seen = count;
}

static void on_fault(ct_clause_watch *watch, ct_stop *stop, const ct_fault *fault) {
    ct_clauses clauses = watch->claims->clauses;
    if (ct_clauses_find(clauses, CT_CLAUSE_IN_MARKERS) &&
        (fault == ct_first_fault(stop->session->seen) ||
         ct_clauses_find(clauses, CT_CLAUSE_LAST_FAULT)))
        read_marking(stop, fault);
    /* In a whole program, a handler may run for a harmless fault at any time. */
    watch->handlers.only_first_story =
        stop->session->plan->whole_tree && !ct_clauses_find(clauses, CT_CLAUSE_LAST_FAULT);
    for (size_t i = 0; i < clauses.count; i++)
        if (clauses.items[i].kind == CT_CLAUSE_HANDLER)
            ct_watch_add(&watch->handlers, stop, (ct_watched){.address = clauses.items[i].first});
    renew_timeout(watch, stop->session);
    if (is_failing_at(watch, stop, fault))
        ct_stop_take_backtrace(stop);
}

/* A body that gives ASan a callback of its own decides for itself how the child ends. */
static void lay_tripwires(const ct_subscriber *self, const ct_stop *stop) {
    const ct_runtimes *runtimes = stop->session->runtimes;
    ct_clause_watch *watch = self->context;
    watch->may_settle_early = ct_breakpoint_set(self, stop->session, stop->thread,
                                                (uintptr_t)runtimes->set_asan_report_callback);
    for (size_t i = 0; i < runtimes->sanitizer_count; i++)
        watch->may_settle_early &=
            ct_breakpoint_set(self, stop->session, stop->thread,
                              (uintptr_t)runtimes->sanitizers[i].set_death_callback);
}

static void on_tripwire(const ct_subscriber *self, ct_stop *stop) {
    ((ct_clause_watch *)self->context)->may_settle_early = false;
    ct_breakpoint_clear(self, stop, ct_registers_pc(&stop->registers));
}

static void on_event(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    if (event->kind == CT_EVENT_READY && !stop->session->plan->whole_tree)
        lay_tripwires(self, stop);
    else if (event->kind == CT_EVENT_FAULT && stop->session->seen->ready &&
             !stop->session->seen->ignores_faults)
        on_fault(self->context, stop, event->fault);
    else if (event->kind == CT_EVENT_EXITING && stop->session->seen->ready &&
             would_fail(self->context, stop->session, event->end))
        ct_stop_take_backtrace(stop);
}

/* Symbolizing a report takes a hundred times as long as the rest of the run. Only a bad access has
 * both its final kind and its PC in the headline, and is certain to end the child. */
static int64_t settle_at_finding(const ct_subscriber *self, ct_session *session, int64_t now) {
    ct_clause_watch *watch = self->context;
    const ct_findings *findings = &session->seen->findings;
    const ct_end early = {CT_END_AT_FINDING, 0};
    (void)now;
    if (!watch->may_settle_early || findings->count == watch->findings_seen)
        return CT_NEVER;
    watch->findings_seen = findings->count;
    const ct_finding *latest = &findings->items[findings->count - 1];
    if (latest->tool == CT_TOOL_ASAN && latest->process == session->child && !latest->signo &&
        ct_finding_pc(latest) && !session->has_execed && !session->untraced &&
        !session->mailbox->escaped && !session->mailbox->returned &&
        !would_fail(watch, session, early))
        ct_session_end(session, early);
    return CT_NEVER;
}

/* A set-up runs before the tripwires are laid, and a child that is ended writes no coverage. */
static bool could_a_finding_settle(ct_clauses clauses) {
    const ct_matcher *matcher = ct_clauses_matcher(clauses);
    for (const ct_clause *clause = clauses.items; clause < clauses.items + clauses.count;
         clause++) {
        bool is_harmless =
            clause->kind == CT_CLAUSE_SANITIZER || clause->kind == CT_CLAUSE_DIES ||
            (clause->kind == CT_CLAUSE_MATCHER && (matcher->flags & CRASHTEST_IS_MONOTONIC));
        if (clause->kind == CT_CLAUSE_SETUP ||
            (ct_clause_row_of(clause->kind)->judge && !is_harmless))
            return false;
    }
    return ct_linked_runtimes()->asan_always_halts && !ct_linked_runtimes()->dump_coverage &&
           (matcher || ct_clauses_find(clauses, CT_CLAUSE_SANITIZER));
}

static const char *string_of(ct_clauses clauses, int kind) {
    const ct_clause *clause = ct_clauses_find(clauses, kind);
    return clause ? ct_clause_string(clause) : NULL;
}

static void fail_for_memory(const ct_subscriber *self, ct_session *session) {
    (void)self;
    ct_session_fail(session, "cannot list the calls that are to fail", ENOMEM);
}

static void subscribe_call_failer(ct_clause_watch *watch, ct_subscribers *subscribers) {
    ct_clauses clauses = watch->claims->clauses;
    for (const ct_clause *clause = clauses.items; clause < clauses.items + clauses.count;
         clause++) {
        if (clause->kind != CT_CLAUSE_FAIL_CALL)
            continue;
        ct_failing_call *call = CT_PUSH(&watch->failing_calls);
        if (!call) {
            ct_subscribe(subscribers, (ct_subscriber){.on_start = fail_for_memory});
            return;
        }
        *call = (ct_failing_call){(long)clause->first, (int)clause->second, false};
    }
    if (watch->failing_calls.count)
        ct_subscribe(subscribers, ct_call_failer(&watch->failing_calls));
}

static void subscribe_steering(ct_clause_watch *watch, ct_subscribers *subscribers) {
    ct_clauses clauses = watch->claims->clauses;
    const char *milestone = string_of(clauses, CT_CLAUSE_AFTER);
    const char *second = string_of(clauses, CT_CLAUSE_THEN);
    if (milestone)
        ct_subscribe(subscribers, ct_counting_point(milestone));
    subscribe_call_failer(watch, subscribers);
    if (second) {
        watch->second_fault =
            (ct_second_fault_plan){ct_crasher_find(second), string_of(clauses, CT_CLAUSE_THEN_AT)};
        ct_subscribe(subscribers, ct_second_fault(&watch->second_fault));
    }
    if (ct_clauses_find(clauses, CT_CLAUSE_RESUMES_IN))
        ct_subscribe(subscribers, ct_landing_finder());
}

void ct_clause_watch_open(ct_clause_watch *watch, const ct_claims *claims, bool wants_whole_reports,
                          ct_plan *plan, ct_subscribers *subscribers) {
    ct_clauses clauses = claims->clauses;
    const ct_clause *handler = ct_clauses_find(clauses, CT_CLAUSE_HANDLER);
    bool wants_last = ct_clauses_find(clauses, CT_CLAUSE_LAST_FAULT);
    *watch = (ct_clause_watch){.claims = claims};
    if (clauses.count == 0)
        return;
    plan->stop_at_exit = true;
    bool needs_tracer = ct_clauses_traits(clauses) & CT_NEEDS_TRACER;
    plan->needs_tracer |= needs_tracer;
    plan->judges_recoveries |= wants_last || handler || needs_tracer;
    plan->stop_at_ready |= !wants_whole_reports && could_a_finding_settle(clauses);
    if (ct_clauses_find(clauses, CT_CLAUSE_IN_STACK))
        ct_subscribe(subscribers, ct_caller_finder());
    ct_subscribe(subscribers, (ct_subscriber){.context = watch,
                                              .on_event = on_event,
                                              .on_breakpoint = on_tripwire,
                                              .on_tick = settle_at_finding});
    if (handler)
        ct_subscribe(subscribers, ct_call_watcher(&watch->handlers));
    subscribe_steering(watch, subscribers);
}

void ct_clause_watch_close(ct_clause_watch *watch) {
    free(watch->handlers.functions.items);
    free(watch->failing_calls.items);
}

void ct_take_input(ct_clauses clauses, const char *folder) {
    const char *path = string_of(clauses, CT_CLAUSE_STDIN);
    if (!path)
        return;
    int base = folder ? open(folder, O_PATH | O_CLOEXEC) : AT_FDCWD;
    int input = openat(base, path, O_RDONLY | O_NOCTTY);
    if (input < 0 || dup2(input, STDIN_FILENO) < 0) {
        char remark[CT_REMARK_SIZE];
        (void)snprintf(remark, sizeof remark, "cannot read %.900s: %s", path, strerror(errno));
        ct_child_escape(remark);
    }
    if (input != STDIN_FILENO)
        close(input);
    __fpurge(stdin);
    clearerr(stdin);
}
