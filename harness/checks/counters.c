/* --mode=sigusr2: the dump of the handlers library's counters, and any SIGUSR2 handler's manners.
 */
#include "checks/checks.h"
#include "checks/counters_child.h"
#include "checks/trial.h"
#include "inspect/sanitizers/runtimes.h"
#include "judge/describe.h"
#include "judge/rules.h"
#include "observe/child/child.h"

typedef struct {
    const char *name;
    ct_usr2_scenario *scenario;
    size_t dumps; /* by the project's own handler */
    bool suits_any_subject;
    const char *summary;
} usr2_check;

static const usr2_check checks[] = {
    {"dump", ct_usr2_once, 1, false,
     "counters from 0 to UINT64_MAX are printed exactly, and the process goes on"},
    {"allocating", ct_usr2_while_allocating, CT_DUMPS_WHILE_ALLOCATING, false,
     "each signal to a thread that is busy in malloc gives a whole dump"},
    {"restart", ct_usr2_during_read, 1, true, "a read that the signal interrupts restarts"},
    {"chain-siginfo", ct_usr2_over_siginfo, 1, true,
     "the previous handler is called once, with the original siginfo"},
    {"chain-plain", ct_usr2_over_plain, 1, true, "a previous one-argument handler is called once"},
};

static void add_line(ct_text *text, const char *line) {
    ct_text_add(text, "\"");
    ct_text_add_printable(text, line, strcspn(line, "\n"));
    ct_text_add(text, "\"");
}

/* This and the next two return true if they have decided the verdict. */
static bool judge_dumps(const ct_text *out, size_t dumps, ct_judgement *judgement) {
    const char *seen = ct_text_string(out);
    for (size_t dump = 1; dump <= dumps; dump++) {
        for (const char *line = ct_expected_dump; *line;) {
            size_t length = strcspn(line, "\n") + 1;
            if (strncmp(seen, line, length) != 0) {
                ct_text *reason = ct_decide(judgement, CT_FAIL, "dump %zu should have ", dump);
                add_line(reason, line);
                ct_text_add(reason, ", but has ");
                add_line(reason, seen);
                return true;
            }
            line += length;
            seen += length;
        }
    }
    if (seen == ct_text_string(out) + out->size)
        return false;
    add_line(ct_decide(judgement, CT_FAIL, "the last dump is followed by "), seen);
    return true;
}

static bool judge_allocation(const ct_observation *seen, ct_judgement *judgement) {
    const ct_event *call = ct_event_next(seen, NULL, CT_EVENT_CALL);
    if (call)
        ct_describe_event(ct_decide(judgement, CT_FAIL, "the dump uses the allocator: "), seen,
                          call);
    return call != NULL;
}

static bool judge_end(const ct_trial *trial, ct_judgement *judgement) {
    const ct_observation *seen = &trial->seen;
    const usr2_check *check = trial->of->data;
    bool may_end = trial->settings->subject.library && check->scenario == ct_usr2_during_read;
    bool chose_to_end = seen->end.how == CT_END_EXITED ||
                        (seen->end.how == CT_END_KILLED && seen->end.value == SIGUSR2);
    if (seen->end.how == CT_END_ESCAPED)
        ct_decide(judgement, CT_FAIL, "%s", seen->remark);
    else if (may_end && chose_to_end)
        ct_decide(judgement, CT_SKIP,
                  "the subject ends the process on SIGUSR2, so no call restarts");
    else if (seen->end.how != CT_END_RETURNED)
        ct_describe_end(ct_decide(judgement, CT_FAIL, "expected the process to go on, but it "),
                        seen, seen->end);
    else if (!ct_event_next(seen, NULL, CT_EVENT_HANDLER))
        ct_decide(judgement, CT_ERROR, "the signal was never seen to reach a handler");
    else
        return false;
    return true;
}

static void judge(const ct_trial *trial, ct_judgement *judgement) {
    const usr2_check *check = trial->of->data;
    const ct_observation *seen = &trial->seen;
    bool is_own = !trial->settings->subject.library;
    if (is_own && seen->ready && !seen->facts.has_handler) {
        ct_decide(judgement, CT_FAIL, "ct_counters_install succeeded, but installed no handler");
        return;
    }
    if (ct_trial_lacks_handler(trial, judgement) || ct_judge_progress(seen, judgement) ||
        ct_judge_findings(seen, judgement) || judge_end(trial, judgement) ||
        judge_allocation(seen, judgement) ||
        (is_own && judge_dumps(&seen->out.text, check->dumps, judgement)))
        return;
    ct_decide(judgement, CT_PASS, "%s", check->summary);
}

/* Busy threads only make a deadlock likely. With one thread, the tracer can be sure. */
static void watch_allocator(void *context, const ct_event *event, ct_stop *stop) {
    (void)context;
    const uintptr_t functions[] = {(uintptr_t)malloc, (uintptr_t)calloc, (uintptr_t)realloc,
                                   (uintptr_t)free};
    for (size_t i = 0; event->kind == CT_EVENT_FAULT && i < CT_COUNT(functions); i++)
        ct_stop_watch(stop, functions[i]);
}

static void run(const ct_case *self, const ct_settings *settings, ct_outcome *outcome) {
    const usr2_check *check = self->data;
    if (settings->subject.command.words) {
        ct_decide(&outcome->judgement, CT_SKIP,
                  "this check runs code of its own beside the subject, so it needs --handler");
        return;
    }
    if (settings->subject.library && !check->suits_any_subject) {
        ct_decide(&outcome->judgement, CT_SKIP,
                  "this reads the dump of crashtest's own counters; run it without --handler");
        return;
    }
    /* The recorder's handler would run inside TSan's allocator, where TSan holds others back. */
    bool needs_tracer =
        check->scenario == ct_usr2_while_allocating && (ct_linked_runtimes()->tools & CT_TOOL_TSAN);
    const ct_plan plan = {.needs_tracer = needs_tracer,
                          .timeout_ms = settings->timeout_ms,
                          .extra_signal = SIGUSR2,
                          .cancel_fd = settings->cancel_fd,
                          .driver = check->scenario == ct_usr2_once ? watch_allocator : NULL};
    ct_trial trial = {.of = self, .settings = settings};
    if (ct_observe_fork(&plan, &trial.seen)) {
        check->scenario(&settings->subject);
        ct_child_return();
    }
    ct_trial_conclude(&trial, judge, outcome);
}

bool ct_cases_add_counters(ct_cases *cases) {
    bool added = true;
    for (const usr2_check *check = checks; check < checks + CT_COUNT(checks); check++)
        added &= ct_cases_add(
            cases, "sigusr2", check->name,
            (ct_case){.summary = check->summary, .run = run, .signo = SIGUSR2, .data = check});
    return added;
}
