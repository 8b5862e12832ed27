/* reinstall: the same fault after one install and after two, so that only the second is blamed. */
#include "checks/attempts.h"
#include "checks/checks.h"
#include "checks/give_up.h"
#include "judge/chaining.h"
#include "observe/child/child.h"

#include <errno.h>
#include <sys/mman.h>

/* Recursion that ran off the subject's own alternate stack could overwrite the saved action, and so
 * come to an end that looks right. */
static void swap_in_guarded_stack(const ct_trial *trial) {
    enum { GUARD_SIZE = 64 * 1024, EXTRA_ROOM = 64 * 1024 };
    (void)trial;
    stack_t stack;
    if (sigaltstack(NULL, &stack) != 0 || (stack.ss_flags & SS_DISABLE))
        return;
    stack.ss_size += EXTRA_ROOM;
    char *start = mmap(NULL, GUARD_SIZE + stack.ss_size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED || mprotect(start, GUARD_SIZE, PROT_NONE) != 0)
        ct_give_up("cannot map an alternate stack", errno);
    stack.ss_sp = start + GUARD_SIZE;
    if (sigaltstack(&stack, NULL) != 0)
        ct_child_escape("cannot swap the alternate stack");
}

static void judge(const ct_trial *trial, const ct_event *fault, ct_judgement *judgement) {
    bool *crashes_anyway = trial->context;
    const ct_event *crash = ct_crash_of_handler(&trial->seen, fault);
    if (!trial->installs_twice)
        *crashes_anyway = crash != NULL;
    ct_judge_reinstall(*crashes_anyway ? NULL : crash, judgement);
}

static void once_then_twice(ct_trial trial, ct_outcome *outcome) {
    void (*attempt)(const ct_trial *, ct_attempt_judge, ct_outcome *) =
        trial.crasher ? ct_attempt : ct_attempt_unclaimed;
    attempt(&trial, judge, outcome);
    if (outcome->judgement.verdict == CT_FAIL)
        ct_decide(&outcome->judgement, CT_SKIP,
                  "the handler hangs, loops or jumps wild after one install, as other cases show");
    if (outcome->judgement.verdict != CT_PASS)
        return;
    trial.installs_twice = true;
    attempt(&trial, judge, outcome);
    if (outcome->judgement.verdict == CT_FAIL)
        ct_text_add(&outcome->judgement.reason,
                    ". This happens only after a second install, which must not save the "
                    "subject's own handler as the previous one");
}

void ct_check_reinstall(const ct_case *self, const ct_settings *settings, ct_outcome *outcome) {
    const ct_crasher sent = ct_sent_signal(self->signo);
    bool crashes_anyway = false;
    ct_trial trial = {.of = self,
                      .settings = settings,
                      .after_install = swap_in_guarded_stack,
                      .driver = ct_trial_end_after_one_round,
                      .context = &crashes_anyway};
    /* A subject that claims every real fault still passes on a sent signal. */
    for (int run = 0; run < 4; run++) {
        ct_outcome latest = {0};
        trial.previous = run % 2 ? &ct_planted_action : &ct_default_action;
        trial.crasher = run / 2 ? &sent : NULL;
        once_then_twice(trial, &latest);
        if (!ct_trial_keep(outcome, &latest))
            return;
    }
}
