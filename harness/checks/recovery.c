/* Checks of a handler that returns to code that goes on: errno, and recovers-twice. */
#include "checks/attempts.h"
#include "checks/checks.h"
#include "inspect/memory.h"
#include "judge/describe.h"
#include "judge/promise.h"

#include <errno.h>
#include <unistd.h>

/* No call sets errno to this. */
enum { MARKER = 0x63740e };

typedef struct {
    bool has_returned;
    int after;
} errno_watch;

/* A forked child's errno is as far from its thread pointer as ours is from ours. */
static uintptr_t errno_of(const ct_stop *stop) {
    return ct_registers_thread_pointer(ct_stop_registers(stop)) + (uintptr_t)&errno -
           (uintptr_t)__builtin_thread_pointer();
}

static void drive_errno(void *context, const ct_event *event, ct_stop *stop) {
    ct_trial *trial = context;
    errno_watch *watch = trial->context;
    const ct_event *first = ct_first_fault(&trial->seen);
    if (first && first->serial == event->serial) {
        const int marker = MARKER;
        *watch = (errno_watch){0};
        ct_stop_write(stop, errno_of(stop), &marker, sizeof marker);
    } else if (first && event->kind == CT_EVENT_RESUMED && event->fault == first->serial) {
        watch->has_returned =
            ct_memory_read(event->thread, errno_of(stop), &watch->after, sizeof watch->after) > 0;
    }
    ct_trial_end_after_one_round(trial, event, stop);
}

static void judge_errno(const ct_trial *trial, const ct_event *fault, ct_judgement *judgement) {
    const errno_watch *watch = trial->context;
    const ct_observation *seen = &trial->seen;
    bool went_on = ct_fault_was_claimed(seen, fault) || seen->end.how == CT_END_RETURNED ||
                   ct_event_next(seen, fault, CT_EVENT_CHAINED);
    if (!watch->has_returned || !went_on) {
        ct_decide(judgement, CT_SKIP, "the handler never returns to code that goes on");
    } else if (watch->after == MARKER) {
        ct_decide(judgement, CT_PASS, "errno is as it was when the handler returns");
    } else {
        const char *name = strerrorname_np(watch->after);
        ct_text *reason = ct_decide(judgement, CT_FAIL, "the handler left errno at %d (%s) after ",
                                    watch->after, name ? name : "no error's number");
        ct_describe_signal(reason, fault);
        ct_text_add(reason, "%s. Save errno on entry, and restore it before returning",
                    trial->after_install ? ", with stdout and stderr closed" : "");
    }
}

/* A handler that logs keeps errno only for as long as its write succeeds. */
static void close_output(const ct_trial *trial) {
    (void)trial;
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
}

void ct_check_errno(const ct_case *self, const ct_settings *settings, ct_outcome *outcome) {
    errno_watch watch = {0};
    ct_trial trial = {.of = self,
                      .settings = settings,
                      .previous = &ct_planted_action,
                      .needs_library = true,
                      .driver = drive_errno,
                      .context = &watch};
    const ct_crasher sent = ct_sent_signal(self->signo);
    if (!ct_attempt_each(&trial, judge_errno, outcome))
        return;
    trial.after_install = close_output;
    if (ct_attempt_each(&trial, judge_errno, outcome))
        ct_attempt_also(&trial, &sent, judge_errno, outcome);
}

static void drive_twice(void *context, const ct_event *event, ct_stop *stop) {
    if (ct_trial_is_wild_resume(context, event))
        ct_stop_finish(stop);
}

static const ct_event *second_fault(const ct_observation *seen, const ct_event *first) {
    const ct_event *next = first;
    while ((next = ct_event_next(seen, next, CT_EVENT_FAULT)) &&
           (next->root == first->root || next->thread != first->thread)) {
    }
    return next;
}

static void judge_twice(const ct_trial *trial, const ct_event *fault, ct_judgement *judgement) {
    const ct_observation *seen = &trial->seen;
    const ct_event *second = second_fault(seen, fault);
    if (seen->facts.survived == 0) {
        ct_decide(judgement, CT_SKIP, "the subject survives none of the faults that were tried");
    } else if (second && ct_judge_conduct(seen, second, judgement)) {
        ct_text_add(&judgement->reason, ", the second time");
    } else if (seen->facts.survived > 1) {
        ct_describe_signal(ct_decide(judgement, CT_PASS, "survived two of "), fault);
    } else {
        ct_text *reason = ct_decide(judgement, CT_FAIL, "survived one ");
        ct_describe_signal(reason, fault);
        ct_text_add(reason, ", but at the second the child ");
        ct_describe_end(reason, seen, seen->end);
        ct_text_add(reason, ". Stay installed: use no SA_RESETHAND, restore no old action, and do "
                            "not leave the signal blocked");
    }
}

void ct_check_recovers_twice(const ct_case *self, const ct_settings *settings,
                             ct_outcome *outcome) {
    const ct_trial trial = {.of = self,
                            .settings = settings,
                            .previous = &ct_default_action,
                            .repeats = 1,
                            .driver = drive_twice};
    ct_attempt_each(&trial, judge_twice, outcome);
}
