#include "checks/async/survey.h"

#include "base/memory.h"
#include "checks/signals/checks.h"
#include "observe/timers.h"
#include "run/steering.h"

static void look(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    ct_async_handlers *handlers = self->context;
    if (event->kind != CT_EVENT_READY)
        return;
    handlers->handled = ct_subject_async_signals(stop);
    handlers->periodic = handlers->handled ? ct_stop_timers(stop, NULL).periodic : 0;
    for (int signo = 1; signo < NSIG; signo++) {
        ct_action *action = &handlers->actions[signo];
        uint8_t code[64];
        bool is_handled = handlers->handled & ct_signal_bit(signo);
        if ((is_handled || signo == SIGCHLD) && ct_subject_action(stop, signo, action) &&
            is_handled &&
            ct_code_only_returns(code,
                                 ct_memory_read(event->thread, action->handler, code, sizeof code)))
            handlers->empty |= ct_signal_bit(signo);
    }
    ct_subject_dismiss(stop->session);
}

void ct_survey_async(ct_trial trial, ct_async_handlers *handlers, ct_outcome *outcome) {
    const ct_crasher never_sent = ct_sent_signal(SIGSEGV);
    trial.crasher = &never_sent;
    trial.subscribers[0] = (ct_subscriber){.context = handlers, .on_event = look};
    trial.claims.judge = ct_judge_nothing_more;
    ct_try(trial, outcome);
}
