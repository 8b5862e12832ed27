/* The modes and the checks. Listing, selecting and running all come from these two tables. */
#include "checks/table.h"

#include "arch/planted.h"
#include "checks/signals/checks.h"
#include "checks/signals/encodings.h"
#include "checks/signals/lifecycle.h"
#include "judge/hostile.h"

static const struct {
    const char *name;
    int signo;
} modes[] = {
    {"sigfpe", SIGFPE},   {"sigsegv", SIGSEGV}, {"sigbus", SIGBUS}, {"sigill", SIGILL},
    {"sigtrap", SIGTRAP}, {"sigabrt", SIGABRT}, {"sigsys", SIGSYS},
};

typedef struct {
    int signo; /* or EVERY_FAULT */
    const char *name;
    const char *summary;
    ct_series *series;
    const struct sigaction *previous;
    ct_judge *judge;
} check;

/* abort unblocks its signal, so some checks mean nothing for it. Which faults a handler would step
 * over depends on the processor. */
enum { EVERY_FAULT = -1, ALL_BUT_ABORT = -2, STEPPED_OVER = -3 };

static const struct sigaction planted_plain = {.sa_sigaction = ct_planted_handler};
static const struct sigaction ignoring = {.sa_handler = SIG_IGN};

static void try_twice_over(ct_trial trial, ct_outcome *outcome) {
    trial.repeats = 1;
    trial.until = NULL;
    ct_try_each(trial, outcome);
}

static const check checks[] = {
    {STEPPED_OVER, "advance",
     "every encoding of the skipped " CT_STEPPED_OVER " resumes on the next instruction",
     ct_check_advance, NULL, NULL},
    {STEPPED_OVER, "registers", "skipped " CT_STEPPED_OVER " change " CT_STEPPING_MAY_CHANGE,
     ct_check_registers, NULL, NULL},
    {EVERY_FAULT, "chain-siginfo",
     "the previous handler is called once, with the original code and address", ct_try_unclaimed,
     &ct_planted_action, ct_judge_chain_siginfo},
    {EVERY_FAULT, "chain-plain", "a previous one-argument handler is called once", ct_try_unclaimed,
     &planted_plain, ct_judge_chain_plain},
    {EVERY_FAULT, "chain-default",
     "with the default action before it, the process dies by the original signal",
     ct_check_default_and_ignore, &ct_default_action, ct_judge_chain_default},
    {EVERY_FAULT, "chain-ignore",
     "with SIG_IGN before it, there is no jump to address 1 and no loop",
     ct_check_default_and_ignore, &ignoring, ct_judge_chain_ignore},
    {EVERY_FAULT, "chain-mask", "the previous handler runs under its own sa_mask and SA_NODEFER",
     ct_check_chain_mask, &ct_planted_action, ct_judge_chain_mask},
    {EVERY_FAULT, "chain-resethand",
     "a one-shot previous handler runs once, and the next fault kills", ct_check_chain_resethand,
     &ct_planted_action, ct_judge_chain_resethand},
    {EVERY_FAULT, "chain-leaves", "the previous handler may leave by siglongjmp or by abort",
     ct_check_chain_leaves, &ct_planted_action, ct_judge_chain_leaves},
    {EVERY_FAULT, "sent", "a signal sent by kill ends the process, and does not move the PC",
     ct_try_sent, &ct_default_action, ct_judge_sent},
    {EVERY_FAULT, "errno", "a handler that returns leaves errno as it was", ct_check_errno,
     &ct_planted_action, ct_judge_errno},
    {EVERY_FAULT, "keeps-siginfo",
     "the signal that finally kills has the original code and address", ct_try_unclaimed,
     &ct_default_action, ct_judge_keeps_siginfo},
    {EVERY_FAULT, "reinstall", "installing twice causes no loop and no runaway recursion",
     ct_check_reinstall, &ct_default_action, ct_judge_reinstall},
    {EVERY_FAULT, "install-race",
     "a signal at any instruction of the install is handled as before it or as after it",
     ct_check_install_race, &ct_default_action, ct_judge_nothing_more},
    {EVERY_FAULT, "recovers-twice", "a subject that survives a fault survives it again",
     try_twice_over, &ct_default_action, ct_judge_recovers_twice},
    {EVERY_FAULT, "safe-calls", "the handler calls only what is async-signal-safe",
     ct_check_safe_calls, &ct_default_action, ct_judge_safe_calls},
    {EVERY_FAULT, "two-threads", "two threads that fault at once cause no hang and no wild jump",
     ct_check_two_threads, &ct_default_action, ct_judge_two_threads},
    {EVERY_FAULT, "second-thread", "another thread's fault does not cut the report short",
     ct_check_second_thread, &ct_default_action, ct_judge_second_thread},
    {EVERY_FAULT, "nested-fault", "a fault inside the handler ends in no hang and no loop",
     ct_check_nested_fault, &ct_default_action, ct_judge_nested_fault},
    {SIGSEGV, "bad-stack", "garbage in the stack, frame or return address does not lose the report",
     ct_check_bad_stack, &ct_default_action, ct_judge_bad_stack},
    {EVERY_FAULT, "stderr-broken", "with no reader on stdout and stderr, the process ends as usual",
     ct_check_stderr_broken, &ct_default_action, ct_judge_stderr_broken},
    {EVERY_FAULT, "stderr-full", "with stdout and stderr full, the process still ends",
     ct_check_stderr_full, &ct_default_action, ct_judge_stderr_full},
    {EVERY_FAULT, "interrupted-write", "a write that another signal interrupts loses no text",
     ct_check_interrupted_write, &ct_default_action, ct_judge_interrupted_write},
    {EVERY_FAULT, "forked-child", "a fault in a forked child ends it, and spares its parent",
     ct_check_forked_child, &ct_default_action, ct_judge_forked_child},
    {SIGSEGV, "heap-locked", "a crash inside malloc, with its lock held, does not deadlock",
     ct_check_heap_locked, &ct_default_action, ct_judge_heap_locked},
    {EVERY_FAULT, "fresh-thread", "the handler's first run on a new thread allocates nothing",
     ct_check_fresh_thread, &ct_default_action, ct_judge_fresh_thread},
    {ALL_BUT_ABORT, "thread-masks", "no thread that the subject started blocks the signal",
     ct_check_thread_masks, &ct_default_action, ct_judge_thread_masks},
    {SIGSEGV, "thread-stacks", "no alternate stack is shared, or freed while it is registered",
     ct_check_thread_stacks, &ct_default_action, ct_judge_thread_stacks},
    {EVERY_FAULT, "uninstall", "the previous action is back, and a handler installed since stays",
     ct_check_uninstall, &ct_default_action, ct_judge_uninstall},
    {EVERY_FAULT, "after-dlclose", "after dlclose, no action points into code that is gone",
     ct_check_after_dlclose, &ct_default_action, ct_judge_after_dlclose},
    {SIGSEGV, "overflow-handled", "the handler runs on a stack overflow of the installing thread",
     ct_check_overflow_handled, &ct_default_action, ct_judge_overflow_handled},
    {SIGSEGV, "altstack-size", "the alternate stack holds the kernel's frame and the handler's use",
     ct_check_altstack_size, &ct_default_action, ct_judge_altstack_size},
};

static void run_check(const ct_case *self, const ct_settings *settings, ct_outcome *outcome) {
    const check *row = self->data;
    const ct_trial trial = {.signo = self->signo,
                            .previous = row->previous,
                            .argument = settings,
                            .plan.needs_tracer = true,
                            .until = ct_after_one_round,
                            .claims = {.handled_signal = self->signo, .judge = row->judge}};
    if (!ct_skip_if_unhandled(settings, self->signo, outcome))
        row->series(ct_trial_with(settings, trial), outcome);
}

static bool is_tried_by_checks(const ct_crasher *crasher) {
    const ct_crasher *typical;
    for (size_t i = 0; (typical = ct_typical_crasher(crasher->signo, i)); i++)
        if (typical == crasher)
            return true;
    return crasher == ct_crasher_find("stack-overflow");
}

/* Whether it only watches what comes of a crasher, as the crasher's own case does. */
static bool only_watches(const check *row) {
    return row->previous == &ct_default_action &&
           (row->series == ct_try_unclaimed || row->series == ct_check_default_and_ignore ||
            row->series == try_twice_over || row->series == ct_check_overflow_handled);
}

static bool needs_calm_run(const check *row) {
    return row->series == ct_check_second_thread || row->series == ct_check_nested_fault ||
           row->series == ct_check_bad_stack || row->series == ct_check_stderr_broken ||
           row->series == ct_check_stderr_full || row->series == ct_check_interrupted_write ||
           row->series == ct_check_forked_child;
}

static bool add_mode(ct_cases *cases, const char *mode, int signo) {
    bool added = true;
    for (const ct_crasher *each = ct_crashers; each < ct_crashers + ct_crasher_count; each++)
        if (each->signo == signo)
            added &= ct_cases_add(cases, mode, each->name,
                                  (ct_case){NULL, each->summary, ct_check_crasher, signo,
                                            .data = each, .shares_runs = is_tried_by_checks(each)});
    for (const check *row = checks; row < checks + CT_COUNT(checks); row++)
        if (row->signo == signo || row->signo == EVERY_FAULT ||
            (row->signo == ALL_BUT_ABORT && signo != SIGABRT) ||
            (row->signo == STEPPED_OVER && ct_encodings_model(signo)))
            added &=
                ct_cases_add(cases, mode, row->name,
                             (ct_case){NULL, row->summary, run_check, signo, .data = row,
                                       .shares_runs = only_watches(row) || needs_calm_run(row)});
    return added;
}

bool ct_cases_add_signal_checks(ct_cases *cases) {
    bool added = true;
    for (size_t i = 0; i < CT_COUNT(modes); i++)
        added &= add_mode(cases, modes[i].name, modes[i].signo);
    return added;
}
