/* A crasher's own case. */
#include "checks/checks.h"
#include "checks/probe.h"
#include "checks/processor.h"
#include "checks/trial.h"
#include "judge/promise.h"

static void drive(void *context, const ct_event *event, ct_stop *stop) {
    if (ct_trial_is_moved_resume(context, event))
        ct_stop_finish(stop);
}

static void judge(const ct_trial *trial, ct_judgement *judgement) {
    ct_judge_crasher(&trial->seen, trial->crasher, judgement);
}

void ct_check_crasher(const ct_case *self, const ct_settings *settings, ct_outcome *outcome) {
    ct_trial trial = {.of = self, .settings = settings, .crasher = self->data, .driver = drive};
    /* Someone else's subject may have threads, whose races one processor would hide. */
    ct_pin pin = {0};
    if (!settings->subject.library && !settings->subject.command.words)
        ct_pin_to_processor(&pin);
    ct_trial_run(&trial);
    ct_unpin(&pin);
    bool had_no_fault = !ct_first_fault(&trial.seen);
    ct_trial_conclude(&trial, judge, outcome);
    ct_text why = {0};
    if (had_no_fault && outcome->judgement.verdict == CT_FAIL &&
        ct_probe_excuses(trial.crasher, settings, &why)) {
        ct_decide(&outcome->judgement, CT_SKIP, "%s", ct_text_string(&why));
        ct_text_truncate(&outcome->detail, 0);
    }
    ct_text_free(&why);
}
