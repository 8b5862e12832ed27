/* The modes and the checks. Listing, selecting and running all come from these two tables. */
#include "checks/checks.h"

#include <stdio.h>

static const struct {
    const char *name;
    int signo;
} modes[] = {
    {"sigfpe", SIGFPE},   {"sigsegv", SIGSEGV}, {"sigbus", SIGBUS}, {"sigill", SIGILL},
    {"sigtrap", SIGTRAP}, {"sigabrt", SIGABRT}, {"sigsys", SIGSYS},
};

enum { EVERY_FAULT = -1 };

static const struct {
    int signo;
    const char *name;
    ct_case_run run;
    const char *summary;
} checks[] = {
    {SIGFPE, "advance", ct_check_advance,
     "every encoding of DIV and IDIV resumes on the next instruction"},
    {SIGFPE, "registers", ct_check_registers,
     "a skipped divide changes only its results and the arithmetic flags"},
    {EVERY_FAULT, "chain-siginfo", ct_check_chain_siginfo,
     "the previous handler is called once, with the original code and address"},
    {EVERY_FAULT, "chain-plain", ct_check_chain_plain,
     "a previous one-argument handler is called once"},
    {EVERY_FAULT, "chain-default", ct_check_chain_default,
     "with the default action before it, the process dies by the original signal"},
    {EVERY_FAULT, "chain-ignore", ct_check_chain_ignore,
     "with SIG_IGN before it, there is no jump to address 1 and no loop"},
    {EVERY_FAULT, "chain-mask", ct_check_chain_mask,
     "the previous handler runs under its own sa_mask and SA_NODEFER"},
    {EVERY_FAULT, "chain-resethand", ct_check_chain_resethand,
     "a one-shot previous handler runs once, and the next fault kills"},
    {EVERY_FAULT, "sent", ct_check_sent,
     "a signal sent by kill ends the process, and does not move the PC"},
    {EVERY_FAULT, "errno", ct_check_errno, "a handler that returns leaves errno as it was"},
    {EVERY_FAULT, "keeps-siginfo", ct_check_keeps_siginfo,
     "the signal that finally kills has the original code and address"},
    {EVERY_FAULT, "reinstall", ct_check_reinstall,
     "installing twice causes no loop and no runaway recursion"},
    {EVERY_FAULT, "recovers-twice", ct_check_recovers_twice,
     "a subject that survives a fault survives it again"},
    {EVERY_FAULT, "safe-calls", ct_check_safe_calls,
     "the handler calls nothing that is known to be unsafe"},
    {EVERY_FAULT, "two-threads", ct_check_two_threads,
     "two threads that fault at once cause no hang and no wild jump"},
    {SIGSEGV, "heap-locked", ct_check_heap_locked,
     "a crash inside malloc, with its lock held, does not deadlock"},
    {SIGSEGV, "overflow-handled", ct_check_overflow_handled,
     "the handler runs on a stack overflow of the installing thread"},
    {SIGSEGV, "altstack-size", ct_check_altstack_size,
     "the alternate stack holds the kernel's frame and the handler's use"},
};

bool ct_cases_add(ct_cases *cases, const char *mode, const char *name, ct_case row) {
    ct_case *added = CT_PUSH(cases);
    if (!added)
        return false;
    *added = row;
    if (asprintf(&added->name, "%s/%s", mode, name) < 0)
        added->name = NULL;
    return added->name != NULL;
}

static bool add_mode(ct_cases *cases, const char *mode, int signo) {
    bool added = true;
    for (const ct_crasher *crasher = ct_crashers; crasher < ct_crashers + ct_crasher_count;
         crasher++)
        if (crasher->signo == signo)
            added &= ct_cases_add(
                cases, mode, crasher->name,
                (ct_case){NULL, crasher->summary, ct_check_crasher, signo, .data = crasher});
    for (size_t i = 0; i < CT_COUNT(checks); i++)
        if (checks[i].signo == signo || checks[i].signo == EVERY_FAULT)
            added &=
                ct_cases_add(cases, mode, checks[i].name,
                             (ct_case){NULL, checks[i].summary, checks[i].run, .signo = signo});
    return added;
}

bool ct_cases_add_built_in(ct_cases *cases) {
    for (size_t i = 0; i < CT_COUNT(modes); i++)
        if (!add_mode(cases, modes[i].name, modes[i].signo))
            return false;
    return ct_cases_add_counters(cases) && ct_cases_add_canaries(cases) &&
           ct_cases_add_copies(cases);
}

void ct_cases_free(ct_cases *cases) {
    CT_EACH (item, cases)
        free(item->name);
    free(cases->items);
    *cases = (ct_cases){0};
}
