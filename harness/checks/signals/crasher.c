/* A crasher's own case. */
#include "checks/signals/crasher.h"

#include "checks/signals/checks.h"
#include "inspect/signals.h"

/* The stub is assembly, so if that does not fault either, no compiler is to blame. */
static void crash_either_way(const ct_trial *trial) {
    trial->crasher->crash();
    if (!trial->crasher->imports && !ct_crash_note_sink->obstacle[0])
        ct_call_stub(trial->crasher);
}

ct_trap_answer ct_try_bare_crasher(const ct_crasher *crasher, const ct_settings *settings,
                                   ct_text *detail) {
    if (ct_crasher_obstacle(crasher)) {
        ct_text_add(detail, "%s", ct_crasher_obstacle(crasher));
        return CT_DOES_NOT_FAULT;
    }
    const ct_trial trial = ct_trial_with(
        settings, (ct_trial){&ct_forked_body, .crasher = crasher, .body = crash_either_way,
                             .claims.judge = ct_judge_nothing_more});
    ct_trial_result result = {0};
    ct_trial_run(&trial, &result);
    const ct_observation *seen = &result.seen;
    const ct_fault *fault = ct_first_fault(seen);
    ct_name signal = ct_signal_name(crasher->signo);
    ct_trap_answer answer = seen->returned ? CT_DOES_NOT_FAULT : CT_GOES_WRONG;
    if (seen->error[0] || !seen->ready || seen->end.how == CT_END_TIMEOUT)
        answer = CT_COULD_NOT_TRY;
    if (fault && fault->signo == crasher->signo) {
        answer = CT_FAULTS;
        ct_text_add(detail, "%s raises %s %s", crasher->name, signal.text,
                    ct_code_name(fault->signo, fault->code).text);
    } else if (seen->note.obstacle[0]) {
        ct_text_add(detail, "%s", seen->note.obstacle);
    } else if (result.judgement.verdict != CT_PASSED) {
        ct_text_add(detail, "%s", ct_text_string(&result.judgement.reason));
    } else {
        ct_text_add(detail, "this processor or emulator raises no %s for %s", signal.text,
                    crasher->name);
    }
    ct_trial_result_free(&result);
    return answer;
}

void ct_check_crasher(const ct_case *self, const ct_settings *settings, ct_outcome *outcome) {
    const ct_crasher *crasher = self->data;
    ct_trial trial = {
        .signo = self->signo, .until = ct_has_stepped_over, .claims.judge = ct_judge_crasher};
    trial = ct_trial_with(settings, ct_trial_of(trial, crasher));
    ct_trial_result result = {0};
    ct_trial_run(&trial, &result);
    ct_text why = {0};
    if (!ct_first_fault(&result.seen) && !crasher->imports &&
        (result.judgement.verdict == CT_FAILED ||
         (result.judgement.verdict == CT_ERRED && result.seen.stubs)) &&
        ct_try_bare_crasher(crasher, settings, &why) == CT_DOES_NOT_FAULT)
        ct_decide(&result.judgement, CT_SKIPPED, "%s", ct_text_string(&why));
    ct_text_free(&why);
    /* Alignment checks stay on in the handler, and so in its wrapper. */
    if (crasher->signo == SIGBUS && crasher->address == CT_ADDRESS_NULL)
        ct_excuse_wrapped_handlers(trial, &result.judgement);
    ct_outcome_take(outcome, &result, settings->verbose);
}
