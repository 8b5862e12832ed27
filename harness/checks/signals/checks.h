/* The parts that the rows of the table of signal checks are made of. */
#ifndef CT_CHECKS_SIGNALS_CHECKS_H
#define CT_CHECKS_SIGNALS_CHECKS_H

#include "judge/signal_checks.h"
#include "run/case.h"

/* How a check is tried. It gets its row's trial, with the subject and the signal filled in. */
typedef void ct_series(ct_trial trial, ct_outcome *outcome);

/* With one typical fault after another, until the subject leaves one alone, which is then judged.
 * The case is skipped if the subject claims them all. A trial with a crasher is tried just so. */
ct_series ct_try_unclaimed;

/* The same. `tried` names each fault during its run, and the one that was judged afterwards. */
void ct_try_until_unclaimed(ct_trial trial, const ct_crasher **tried, ct_outcome *outcome);

/* With each typical fault, up to a failure or an error. Otherwise any pass stands, also one that
 * the outcome held before. */
ct_series ct_try_each;

/* With the signal sent as by kill. */
ct_series ct_try_sent;

/* With one more crasher, which has a case of its own for a handler that misbehaves. */
void ct_try_also(ct_trial trial, const ct_crasher *crasher, ct_outcome *outcome);

/* Tries the series, and takes over its outcome unless that is a skip and there has been a pass.
 * Returns whether to go on: false after a failure or an error. */
bool ct_try_and_keep(ct_series *series, ct_trial trial, ct_outcome *outcome);

/* Turns a failure into a skip if a sanitizer wraps the handlers, for a trial that its wrapper may
 * fail by itself. */
void ct_excuse_wrapped_handlers(ct_trial trial, ct_judgement *judgement);

/* The trial with this crasher, whose promise must then be kept. */
ct_trial ct_trial_of(ct_trial trial, const ct_crasher *crasher);

/* The crashers that stand for a signal's kinds of fault, then NULL. Where this processor has none,
 * the sent signal stands in. */
const ct_crasher *ct_typical_crasher(int signo, size_t index);

/* Not in the catalogue: the signal, sent as by kill. */
ct_crasher ct_sent_signal(int signo);

/* For `until`: the subject has dealt with one fault. */
bool ct_after_one_round(const ct_observation *seen, const ct_event *event);

/* For `until`: it has resumed on the next instruction. A redirect is followed to its end. */
bool ct_has_stepped_over(const ct_observation *seen, const ct_event *event);

/* Whether the event is a handler's return to the crasher, with the PC moved. */
bool ct_is_moved_resume(const ct_event *event);

/* Whether it is the first fault's event of that kind. */
bool ct_is_first_faults(const ct_stop *stop, const ct_event *event, ct_event_kind kind);

/* At ready: gives the thread a guarded alternate stack, larger by `extra` than the one that it has.
 * Returns the new stack; or one of size 0 if it has none, or if the session has failed. */
stack_t ct_enlarge_altstack(ct_stop *stop, size_t extra);

/* The checks that have more to them than a row. */
ct_series ct_check_default_and_ignore, ct_check_chain_mask, ct_check_chain_resethand,
    ct_check_install_race, ct_check_reinstall, ct_check_errno, ct_check_safe_calls,
    ct_check_two_threads, ct_check_heap_locked, ct_check_overflow_handled, ct_check_altstack_size;

/* Those that put the subject in a hostile process: see checks/signals/hostile.h. */
ct_series ct_check_second_thread, ct_check_nested_fault, ct_check_bad_stack, ct_check_stderr_broken,
    ct_check_stderr_full, ct_check_interrupted_write, ct_check_forked_child, ct_check_chain_leaves;

/* These are cases by themselves. */
void ct_check_crasher(const ct_case *self, const ct_settings *settings, ct_outcome *outcome);
ct_series ct_check_advance, ct_check_registers;

#endif
