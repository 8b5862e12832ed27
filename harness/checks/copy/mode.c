/* --mode=copy: the safe copies of the handlers library, or a user's copy routines. */
#include "base/clock.h"
#include "checks/checks.h"
#include "checks/copy/verdict.h"
#include "checks/copy/verifier.h"
#include "judge/explain.h"
#include "observation/annotate.h"
#include "observe/child/child.h"
#include "observe/observe.h"

#include <crashtest/handlers.h>

#include <errno.h>
#include <sys/mman.h>

typedef struct {
    const char *name;
    ct_copy_sweep *sweep;
    bool recovers;
    const char *summary;
} copy_check;

static const copy_check checks[] = {
    {"small", ct_copy_small, false,
     "every pair of offsets and every length in 32 bytes is copied, and no padding changes"},
    {"guard", ct_copy_guard, false, "a copy that is flush against guard pages touches neither"},
    {"overlap", ct_copy_overlap, false, "overlapping buffers are copied in both directions"},
    {"large", ct_copy_large, false, "sizes past 2 GiB and 4 GiB are copied whole"},
    {"truncated", ct_copy_truncated, true,
     "the safe copies survive a truncated mapping, and say what they copied"},
};

typedef struct {
    const copy_check *check;
    ct_copy_log *log;
    uint64_t steps; /* these two as they were when time last ran out */
    int64_t cpu_time;
} watch;

static int64_t cpu_time_of(pid_t process) {
    clockid_t clock = 0;
    struct timespec used = {0};
    if (clock_getcpuclockid(process, &clock) == 0)
        clock_gettime(clock, &used);
    return used.tv_sec * CT_SECOND + used.tv_nsec;
}

static bool is_working(void *context, pid_t child) {
    watch *self = context;
    const watch before = *self;
    self->steps = self->log->steps;
    self->cpu_time = cpu_time_of(child);
    return self->steps != before.steps ||
           (self->cpu_time > before.cpu_time && self->cpu_time < self->log->cpu_limit);
}

/* A routine with a handler of its own would go on from a stray access, and the log with it. */
static void end_at_fault(void *context, const ct_event *event, ct_stop *stop) {
    const watch *self = context;
    if (event->kind != CT_EVENT_FAULT || self->check->recovers || !ct_stop_observation(stop)->ready)
        return;
    ct_stop_take_backtrace(stop);
    ct_stop_finish(stop);
}

static _Noreturn void be_the_child(const watch *self, const ct_settings *settings) {
    const ct_verifier verifier = ct_verifier_open(settings, self->log);
    int error = self->check->recovers ? ct_safe_install() : 0;
    if (error)
        ct_child_escape(strerror(error));
    ct_child_ready();
    self->check->sweep(&verifier);
    self->log->state = CT_COPY_RIGHT;
    ct_child_return();
}

static void observe_and_judge(const ct_case *self, const ct_settings *settings, ct_copy_log *log,
                              ct_outcome *outcome) {
    watch watching = {.check = self->data, .log = log};
    const ct_plan plan = {.timeout_ms = settings->timeout_ms,
                          .is_working = is_working,
                          .cancel_fd = settings->cancel_fd,
                          .driver = end_at_fault,
                          .context = &watching};
    ct_observation seen = {0};
    if (ct_observe_fork(&plan, &seen))
        be_the_child(&watching, settings);
    ct_judge_copies(&seen, log, watching.check->recovers, &outcome->judgement);
    ct_verdict verdict = outcome->judgement.verdict;
    if (verdict == CT_FAIL || verdict == CT_ERROR || settings->verbose) {
        ct_annotate_instructions(&seen);
        ct_annotate_places(&seen);
        ct_judge_copies(&seen, log, watching.check->recovers, &outcome->judgement);
        ct_explain(&outcome->detail, &seen);
    }
    ct_outcome_set_events(outcome, &seen);
    ct_observation_free(&seen);
}

/* Why the case would say nothing about what the user has named, or NULL. */
static const char *obstacle(const copy_check *check, const ct_settings *settings) {
    if (ct_names_copy_routine(settings))
        return check->recovers ? "only crashtest's own routines can report a partial copy" : NULL;
    if (settings->subject.library || settings->subject.command.words)
        return "this checks a copy routine, not handlers; name one with --copy or --copy-swap";
    return NULL;
}

static void run(const ct_case *self, const ct_settings *settings, ct_outcome *outcome) {
    const char *why_not = obstacle(self->data, settings);
    if (why_not) {
        ct_decide(&outcome->judgement, CT_SKIP, "%s", why_not);
        return;
    }
    ct_copy_log *log =
        mmap(NULL, sizeof *log, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (log == MAP_FAILED) {
        ct_decide(&outcome->judgement, CT_ERROR, "cannot share memory with the child: %s",
                  strerror(errno));
        return;
    }
    observe_and_judge(self, settings, log, outcome);
    munmap(log, sizeof *log);
}

bool ct_cases_add_copies(ct_cases *cases) {
    bool added = true;
    for (const copy_check *check = checks; check < checks + CT_COUNT(checks); check++)
        added &= ct_cases_add(cases, "copy", check->name,
                              (ct_case){.summary = check->summary, .run = run, .data = check});
    return added;
}
