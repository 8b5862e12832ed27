#include "checks/async/survey.h"

#include "base/memory.h"
#include "checks/signals/checks.h"
#include "inspect/task.h"
#include "run/steering.h"

#include <sys/syscall.h>
#include <sys/time.h>

/* getitimer and timer_gettime both give the interval first, in two words. */
static uint64_t if_periodic(ct_stop *stop, long call, long timer, long signo) {
    long times[4] = {0};
    return signo > 0 && signo < NSIG &&
                   ct_subject_ask(stop, (ct_syscall){call, {(uint64_t)timer}}, 1, times,
                                  sizeof times) &&
                   (times[0] || times[1])
               ? ct_signal_bit((int)signo)
               : 0;
}

static uint64_t periodic_signals(ct_stop *stop) {
    uint64_t signals = if_periodic(stop, SYS_getitimer, ITIMER_REAL, SIGALRM) |
                       if_periodic(stop, SYS_getitimer, ITIMER_VIRTUAL, SIGVTALRM);
    ct_text timers = ct_task_entry(stop->thread->process, "timers");
    static const char label[] = "\nsignal: ";
    for (const char *at = ct_text_string(&timers); (at = strstr(at, "ID: "));) {
        char *end;
        long timer = strtol(at + strlen("ID: "), &end, 10);
        if (strncmp(end, label, strlen(label)) == 0)
            signals |=
                if_periodic(stop, SYS_timer_gettime, timer, strtol(end + strlen(label), NULL, 10));
        at = end;
    }
    ct_text_free(&timers);
    return signals;
}

static void look(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    ct_async_handlers *handlers = self->context;
    if (event->kind != CT_EVENT_READY)
        return;
    handlers->handled = ct_subject_async_signals(stop);
    handlers->periodic = handlers->handled ? periodic_signals(stop) : 0;
    for (int signo = 1; signo < NSIG; signo++) {
        ct_action *action = &handlers->actions[signo];
        uint8_t code[64];
        if ((handlers->handled & ct_signal_bit(signo)) && ct_subject_action(stop, signo, action) &&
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
