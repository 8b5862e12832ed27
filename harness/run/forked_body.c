#include "run/trial.h"

#include "base/msan.h"
#include "observe/child/child.h"

static bool observe(const ct_trial *trial, ct_plan *plan, ct_subscribers *subscribers,
                    ct_observation *seen) {
    if (!ct_observe_fork(plan, subscribers, seen))
        return false;
    if (!trial->body)
        return true;
    if (trial->set_up)
        trial->set_up(trial);
    ct_child_ready();
    trial->body(trial);
    ct_child_return();
}

const ct_subject_type ct_forked_body = {.observe = observe};
