#include "judge/async.h"

static bool asks_to_end(int signo) {
    return signo == SIGHUP || signo == SIGINT || signo == SIGQUIT || signo == SIGTERM ||
           signo == SIGXCPU || signo == SIGXFSZ;
}

bool ct_is_tick(const ct_async_handlers *handlers, int signo) {
    return signo == SIGPROF || (handlers->periodic & ct_signal_bit(signo));
}

const char *ct_excuse_from_async(const ct_async_handlers *handlers, int signo) {
    if (ct_is_tick(handlers, signo))
        return NULL;
    if (signo == SIGTSTP || signo == SIGTTIN || signo == SIGTTOU)
        return "asks a process to stop";
    return asks_to_end(signo) ? "asks a process to end" : NULL;
}

const char *ct_excuse_from_restarts(const ct_async_handlers *handlers, int signo) {
    const ct_action *action = &handlers->actions[signo];
    const char *excuse = ct_excuse_from_async(handlers, signo);
    if (excuse || (action->flags & SA_RESTART) || ct_is_tick(handlers, signo))
        return excuse;
    if (signo == SIGPIPE)
        return "comes only from a call that has failed";
    if (handlers->empty & ct_signal_bit(signo))
        return "has an empty handler, which serves to interrupt a call";
    if (signo == SIGALRM || signo == SIGVTALRM)
        return "has no periodic timer, so it may serve to interrupt a call";
    /* An interpreter's one handler only takes note, and its loop has to wake up to act. */
    for (int other = 1; other < NSIG; other++)
        if (asks_to_end(other) && handlers->actions[other].handler == action->handler)
            return "shares the handler of a request to end, which has to interrupt a call";
    return NULL;
}

const char *ct_excuse_all_but_sigchld(const ct_async_handlers *handlers, int signo) {
    (void)handlers;
    return signo == SIGCHLD ? NULL : "tells of no child";
}

const char *ct_excuse_all_but_ticks(const ct_async_handlers *handlers, int signo) {
    return ct_is_tick(handlers, signo) ? NULL : "is no tick";
}

static bool went_on(const ct_async_run *run, ct_judgement *judgement) {
    if (!run->has_returned)
        ct_decide(judgement, CT_SKIPPED, "%s %s", ct_signal_name(run->signo).text,
                  run->waits ? "has a handler that waits, so it is part of a protocol"
                             : "has a handler that does not return");
    return run->has_returned;
}

void ct_judge_async_restarts(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_async_run *run = evidence->measured;
    const ct_name signal = ct_signal_name(run->signo);
    if (!went_on(run, judgement))
        return;
    if (run->after.flags & SA_RESTART)
        ct_decide(judgement, CT_PASSED, "%s lets a call restart", signal.text);
    else
        ct_fail(judgement, CT_CAUSE_INTERRUPTS,
                "%s is handled without SA_RESTART, so a read that it interrupts fails with EINTR",
                signal.text);
}

void ct_judge_async_errno(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_async_run *run = evidence->measured;
    const ct_name signal = ct_signal_name(run->signo);
    if (!went_on(run, judgement))
        return;
    if (run->errno_after == run->errno_before)
        ct_decide(judgement, CT_PASSED, "%s leaves errno as it was", signal.text);
    else
        ct_fail(judgement, CT_CAUSE_ERRNO,
                "%s leaves errno at %d (%s), with stdout and stderr closed and other pipes full",
                signal.text, run->errno_after,
                strerrorname_np(run->errno_after) ?: "no error's number");
}

void ct_judge_async_calls(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_async_run *run = evidence->measured;
    const ct_name signal = ct_signal_name(run->signo);
    if (!went_on(run, judgement))
        return;
    ct_evidence calls = *evidence;
    calls.measured = &run->watched;
    ct_judgement inner = {0};
    ct_judge_safe_calls(&calls, &inner);
    ct_decide(judgement, inner.verdict, "%s: %s", signal.text, ct_text_string(&inner.reason));
    judgement->cause = inner.cause;
    ct_text_free(&inner.reason);
}

void ct_judge_own_children(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_async_run *run = evidence->measured;
    if (run->reaps_any)
        ct_fail(judgement, CT_CAUSE_REAPS_ANY,
                "SIGCHLD has a handler that reaps any child, so the host's own waitpid fails with "
                "ECHILD");
    else if (went_on(run, judgement))
        ct_decide(judgement, run->reaps_by_id ? CT_PASSED : CT_SKIPPED,
                  "SIGCHLD has a handler that %s",
                  run->reaps_by_id ? "reaps children only by their ids" : "waited for no child");
}

void ct_judge_late_tick(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_async_run *run = evidence->measured;
    const ct_name signal = ct_signal_name(run->signo);
    if (run->is_pending && run->after.handler == (uintptr_t)SIG_DFL)
        ct_fail(judgement, CT_CAUSE_LATE_TICK,
                "%s is still pending after --uninstall, whose SIG_DFL lets it kill the process",
                signal.text);
    else
        ct_decide(judgement, CT_PASSED, "%s does no harm if it is pending at --uninstall",
                  signal.text);
}

bool ct_fail_if_children_vanish(const ct_async_handlers *handlers, ct_judgement *judgement) {
    const ct_action *action = &handlers->actions[SIGCHLD];
    bool is_ignored = action->handler == (uintptr_t)SIG_IGN;
    if (!is_ignored && !(action->flags & SA_NOCLDWAIT))
        return false;
    ct_fail(judgement, CT_CAUSE_REAPS_ANY,
            "SIGCHLD has %s, so the kernel reaps every child and the host's own waitpid fails with "
            "ECHILD",
            is_ignored ? "the action SIG_IGN" : "SA_NOCLDWAIT");
    return true;
}

static bool is_standing_rule(ct_cause cause) {
    return cause != CT_CAUSE_INTERRUPTS && cause != CT_CAUSE_ERRNO &&
           cause != CT_CAUSE_UNSAFE_CALLS && cause != CT_CAUSE_REAPS_ANY &&
           cause != CT_CAUSE_SANITIZER;
}

/* A standing rule that breaks for a signal which the subject never asked for shows no defect. */
bool ct_async_tally_add(ct_async_tally *tally, int signo, ct_judgement *judgement) {
    if (judgement->verdict == CT_FAILED && !ct_is_tick(tally->handlers, signo) &&
        is_standing_rule(judgement->cause))
        ct_decide(judgement, CT_SKIPPED,
                  "%s has a handler that crashes or loops when it comes unasked, so it may be part "
                  "of a protocol",
                  ct_signal_name(signo).text);
    ct_text_add(judgement->verdict == CT_PASSED ? &tally->passes : &tally->notes, "; %s",
                ct_text_string(&judgement->reason));
    return judgement->verdict == CT_PASSED || judgement->verdict == CT_SKIPPED;
}

static void add_excuses(ct_async_tally *tally) {
    const char *excuses[NSIG] = {0};
    for (int signo = 1; signo < NSIG; signo++)
        if (tally->handlers->handled & ct_signal_bit(signo))
            excuses[signo] = tally->excuse(tally->handlers, signo);
    for (int first = 1; first < NSIG; first++) {
        const char *excuse = excuses[first];
        for (int signo = first; excuse && signo < NSIG; signo++) {
            if (excuses[signo] != excuse)
                continue;
            ct_text_add(&tally->notes, "%s%s", signo == first ? "; " : " or ",
                        ct_signal_name(signo).text);
            excuses[signo] = NULL;
        }
        if (excuse)
            ct_text_add(&tally->notes, " %s", excuse);
    }
}

void ct_async_tally_judge(ct_async_tally *tally, ct_judgement *judgement) {
    const ct_text *passes = &tally->passes;
    const ct_text *notes = &tally->notes;
    add_excuses(tally);
    ct_text *reason = ct_decide(judgement, passes->size ? CT_PASSED : CT_SKIPPED, "%s",
                                passes->size  ? passes->data + strlen("; ")
                                : notes->size ? ""
                                              : CT_NO_ASYNC_HANDLER);
    if (notes->size)
        ct_text_add(reason, "%snot judged: %s", passes->size ? "; " : "",
                    notes->data + strlen("; "));
}
