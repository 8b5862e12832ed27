/* uninstall and after-dlclose: the subject is taken away, and then the thread sends itself a
 * signal. That is never delivered: it only stops the thread, for the actions to be read. */
#include "checks/signals/lifecycle.h"

#include "arch/planted.h"
#include "inspect/address_map.h"
#include "observe/program/stubs.h"
#include "observe/tracer/control.h"
#include "run/steering.h"

typedef struct {
    const ct_trial *trial;
    ct_uninstalled uninstalled;
    ct_unloaded unloaded;
} removal;

static void call_and_stop(const ct_trial *trial, ct_stop *stop, uintptr_t function,
                          uintptr_t argument) {
    ct_subject_send(stop, function, argument, trial->type->locate(stop, ct_stub_kill),
                    (uint64_t)(trial->signo ?: SIGSEGV));
}

/* A thread or a timer of the subject's may jump into the code that is gone before that signal. */
static bool is_over(const ct_stop *stop, const ct_event *event) {
    return event->kind == CT_EVENT_FAULT && stop->session->seen->first_story &&
           (event->fault->code == SI_USER || ct_fault_is_bad_jump(event->fault));
}

static void uninstall(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    removal *check = self->context;
    ct_uninstalled *after = &check->uninstalled;
    int signo = check->trial->signo;
    uintptr_t hook = 0;
    if (event->kind == CT_EVENT_READY &&
        ct_subject_find_hook(check->trial, stop, CT_HOOK_UNINSTALL, &hook)) {
        if (after->is_installed_since)
            ct_stubs_plant(stop, signo, after->expected);
        call_and_stop(check->trial, stop, hook, 0);
    } else if (is_over(stop, event) && event->fault->code == SI_USER) {
        after->is_taken = ct_subject_action(stop, signo, &after->action);
        after->is_planted =
            after->action.handler > (uintptr_t)SIG_IGN && !ct_has_own_handler(stop, signo);
        ct_subject_dismiss(stop->session);
    }
}

void ct_check_uninstall(ct_trial trial, ct_outcome *outcome) {
    static const struct sigaction ignoring = {.sa_handler = SIG_IGN};
    struct sigaction planted = {.sa_sigaction = ct_planted_handler,
                                .sa_flags = SA_SIGINFO | SA_NODEFER};
    sigaddset(&planted.sa_mask, SIGUSR1);
    /* In the last run, the planted handler comes after the subject's. */
    const struct sigaction *const previous[] = {&planted, &ignoring, &ct_default_action,
                                                &ct_default_action};
    removal check = {.trial = &trial};
    ct_crasher stimulus = {"call of --uninstall", .signo = trial.signo};
    if (!ct_subject_has_hook(trial.subject, CT_HOOK_UNINSTALL)) {
        ct_decide(&outcome->judgement, CT_SKIPPED, "this needs --uninstall");
        return;
    }
    trial.needs |= CT_NEEDS_BARE_SIGNALS;
    trial.subscribers[0] = (ct_subscriber){.context = &check, .on_event = uninstall};
    trial.claims.measured = &check.uninstalled;
    for (size_t run = 0; run < CT_COUNT(previous); run++) {
        bool is_last = run + 1 == CT_COUNT(previous);
        trial.previous = previous[run];
        check.uninstalled =
            (ct_uninstalled){is_last ? &planted : previous[run], .is_installed_since = is_last};
        if (!ct_try_and_keep(ct_try, ct_trial_steered(trial, &stimulus), outcome))
            return;
    }
}

static void find_dangling(ct_stop *stop, ct_unloaded *after) {
    ct_text map = {0};
    after->is_taken = ct_address_map_read(&map, stop->thread->id) == 0;
    for (int signo = 1; signo < NSIG && after->is_taken; signo++) {
        ct_action action = {0};
        if (after->handled & ct_signal_bit(signo))
            after->is_taken = ct_subject_action(stop, signo, &action);
        if (action.handler > (uintptr_t)SIG_IGN)
            *(ct_address_map_is_code(&map, action.handler) ? &after->kept : &after->dangling) |=
                ct_signal_bit(signo);
    }
    ct_text_free(&map);
}

static void unload(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    removal *check = self->context;
    const ct_trial *trial = check->trial;
    uintptr_t hook = 0;
    if (event->kind == CT_EVENT_READY &&
        ct_subject_find_hook(trial, stop, CT_HOOK_UNINSTALL, &hook)) {
        check->unloaded.was_uninstalled = hook != 0;
        check->unloaded.handled =
            ct_subject_async_signals(stop) | (trial->signo ? ct_signal_bit(trial->signo) : 0);
        call_and_stop(trial, stop, (uintptr_t)trial->type->unload, hook);
    } else if (is_over(stop, event)) {
        find_dangling(stop, &check->unloaded);
        ct_subject_dismiss(stop->session);
    }
}

void ct_check_after_dlclose(ct_trial trial, ct_outcome *outcome) {
    removal check = {.trial = &trial};
    ct_crasher stimulus = {"call of dlclose", .signo = trial.signo ?: SIGSEGV};
    if (!trial.type->unload) {
        ct_decide(&outcome->judgement, CT_SKIPPED, "only a library can be unloaded");
        return;
    }
    trial.needs |= CT_NEEDS_BARE_SIGNALS;
    trial.subscribers[0] = (ct_subscriber){.context = &check, .on_event = unload};
    trial.claims.measured = &check.unloaded;
    ct_try(ct_trial_steered(trial, &stimulus), outcome);
}
