/* A crasher's own case. */
#include "checks/checks.h"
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
    ct_trial_run(&trial);
    ct_trial_conclude(&trial, judge, outcome);
}
