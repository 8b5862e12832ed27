/* --mode=copy: the safe copies of the handlers library, or a user's copy routines. */
#include "checks/table.h"

#include "checks/copy/verifier.h"
#include "judge/signal_checks.h"
#include "observe/child/child.h"
#include "observe/places.h"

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
    const ct_settings *settings;
    ct_copy_log *log;
    uint64_t steps; /* these two as they were when time last ran out */
    int64_t cpu_time;
} copy_run;

static int64_t cpu_time_of(pid_t process) {
    clockid_t clock = 0;
    struct timespec used = {0};
    if (clock_getcpuclockid(process, &clock) == 0)
        clock_gettime(clock, &used);
    return used.tv_sec * CT_SECOND + used.tv_nsec;
}

/* A large copy may take many timeouts, so it gets more for as long as it is seen to work. */
static int64_t extend_timeout(const ct_subscriber *self, ct_session *session, int64_t now) {
    copy_run *run = self->context;
    if (now < session->deadline)
        return CT_NEVER;
    const copy_run before = *run;
    run->steps = run->log->steps;
    run->cpu_time = cpu_time_of(session->child);
    if (run->steps != before.steps ||
        (run->cpu_time > before.cpu_time && run->cpu_time < run->log->cpu_limit))
        ct_session_set_timeout(session, session->timeout_ms);
    return CT_NEVER;
}

/* A routine with a handler of its own would go on from a stray access, and the log with it. */
static void end_at_fault(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    const copy_run *run = self->context;
    if (event->kind != CT_EVENT_FAULT || run->check->recovers || !stop->session->seen->ready)
        return;
    ct_stop_take_backtrace(stop);
    ct_session_end(stop->session, (ct_end){CT_END_FINISHED, 0});
}

/* In the child. */
static ct_verifier verifier;

static void open_verifier(const ct_trial *trial) {
    const copy_run *run = trial->argument;
    verifier = ct_verifier_open(run->settings, run->log);
    int error = run->check->recovers ? ct_safe_install() : 0;
    if (error)
        ct_child_escape(strerror(error));
}

static void sweep(const ct_trial *trial) {
    const copy_run *run = trial->argument;
    run->check->sweep(&verifier);
    run->log->state = CT_COPY_RIGHT;
}

static void try_copies(copy_run run, ct_outcome *outcome) {
    const ct_trial trial = {
        &ct_forked_body,
        .set_up = open_verifier,
        .body = sweep,
        .argument = &run,
        .subscribers = {{&run, .on_event = end_at_fault, .on_tick = extend_timeout}},
        .claims = {.judge = run.check->recovers ? ct_judge_truncated_copies : ct_judge_copies,
                   .measured = run.log}};
    ct_try(ct_trial_with(run.settings, trial), outcome);
    ct_name_failed_copy(run.log, &outcome->judgement);
}

/* Why the case would say nothing about what the user has named, or NULL. */
static const char *obstacle(const copy_check *check, const ct_settings *settings) {
    if (ct_names_copy_routine(settings))
        return check->recovers ? "only crashtest's own routines can report a partial copy" : NULL;
    if (ct_subject_is_named(&settings->subject))
        return "this checks a copy routine, not handlers; name one with --copy or --copy-swap";
    return NULL;
}

static void run(const ct_case *self, const ct_settings *settings, ct_outcome *outcome) {
    const char *why_not = obstacle(self->data, settings);
    if (why_not) {
        ct_decide(&outcome->judgement, CT_SKIPPED, "%s", why_not);
        return;
    }
    ct_copy_log *log =
        mmap(NULL, sizeof *log, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (log == MAP_FAILED) {
        ct_decide(&outcome->judgement, CT_ERRED, "cannot share memory with the child: %s",
                  strerror(errno));
        return;
    }
    try_copies((copy_run){self->data, settings, .log = log}, outcome);
    munmap(log, sizeof *log);
}

bool ct_cases_add_copies(ct_cases *cases) {
    bool added = true;
    for (const copy_check *check = checks; check < checks + CT_COUNT(checks); check++)
        added &= ct_cases_add(cases, "copy", check->name,
                              (ct_case){.summary = check->summary, .run = run, .data = check});
    return added;
}
