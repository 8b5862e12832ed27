/* The functions behind the rows of table.c. */
#ifndef CT_CHECKS_CHECKS_H
#define CT_CHECKS_CHECKS_H

#include "checks/case.h"

#include <signal.h>

typedef void ct_check(const ct_case *self, const ct_settings *settings, ct_outcome *outcome);

ct_check ct_check_crasher;
ct_check ct_check_advance, ct_check_registers;
ct_check ct_check_chain_siginfo, ct_check_chain_plain, ct_check_chain_default,
    ct_check_chain_ignore, ct_check_chain_mask, ct_check_chain_resethand, ct_check_sent,
    ct_check_keeps_siginfo, ct_check_reinstall;
ct_check ct_check_errno, ct_check_recovers_twice;
ct_check ct_check_safe_calls;
ct_check ct_check_two_threads, ct_check_heap_locked;
ct_check ct_check_overflow_handled, ct_check_altstack_size;

bool ct_cases_add_counters(ct_cases *cases);
bool ct_cases_add_canaries(ct_cases *cases);
bool ct_cases_add_copies(ct_cases *cases);

#endif
