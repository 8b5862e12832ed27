/* Subjects that go wrong in passing on a signal that is not theirs. */
#include "subjects/parts.h"

#include <stdlib.h>
#include <unistd.h>

SUBJECT(never_chains, .chain = right_die)
SUBJECT(swallows, .forward = do_nothing)

static void call_twice(const delivery *signal) {
    right_call(signal);
    right_call(signal);
}
SUBJECT(calls_twice, .call = call_twice)

static void raise_for_previous(const delivery *signal) {
    sigaction(signal->signo, &signal->previous, NULL);
    (void)raise(signal->signo);
}
SUBJECT(chains_by_raise, .chain = raise_for_previous)

static void call_and_raise(const delivery *signal) {
    right_chain(signal);
    raise_for_previous(signal);
}
SUBJECT(calls_and_raises, .chain = call_and_raise)

static void call_with(const delivery *signal, int signo, siginfo_t *info, ucontext_t *context) {
    right_call(&(delivery){signo, info, context, signal->previous});
}

static void call_with_other_signal(const delivery *signal) {
    call_with(signal, SIGUSR1, signal->info, signal->context);
}
SUBJECT(passes_other_signal, .call = call_with_other_signal)

static void call_without_info(const delivery *signal) {
    call_with(signal, signal->signo, NULL, signal->context);
}
SUBJECT(passes_no_info, .call = call_without_info)

static void call_without_context(const delivery *signal) {
    call_with(signal, signal->signo, signal->info, NULL);
}
SUBJECT(passes_no_context, .call = call_without_context)

static void call_with_other_code(const delivery *signal) {
    siginfo_t info = *signal->info;
    info.si_code++;
    call_with(signal, signal->signo, &info, signal->context);
}
SUBJECT(passes_other_code, .call = call_with_other_code)

static void call_with_other_address(const delivery *signal) {
    siginfo_t info = *signal->info;
    info.si_addr = (void *)0x1234;
    call_with(signal, signal->signo, &info, signal->context);
}
SUBJECT(passes_other_address, .call = call_with_other_address)

static void chain_only_siginfo(const delivery *signal) {
    (signal->previous.sa_flags & SA_SIGINFO ? right_chain : right_die)(signal);
}
SUBJECT(forgets_plain_handlers, .chain = chain_only_siginfo)

static void test_the_flag_first(const delivery *signal) {
    (signal->previous.sa_flags & SA_SIGINFO ? right_chain : right_forward)(signal);
}
SUBJECT(trusts_the_siginfo_flag, .forward = test_the_flag_first)

SUBJECT(calls_sig_dfl, .die = right_call)
SUBJECT(returns_for_sig_dfl, .die = do_nothing)
SUBJECT(calls_sig_ign, .ignore = right_call)
SUBJECT(returns_for_sig_ign, .ignore = do_nothing)

static void exit_quietly(const delivery *signal) {
    (void)signal;
    _exit(0);
}
SUBJECT(exits_for_sig_dfl, .die = exit_quietly)

static void die_by_abort(const delivery *signal) {
    (void)signal;
    set_action(SIGABRT, SIG_DFL);
    abort();
}
SUBJECT(aborts_for_sig_dfl, .die = die_by_abort)

static void call_under(const delivery *signal, int how, const sigset_t *mask) {
    sigset_t ours;
    sigprocmask(how, mask, &ours);
    right_call(signal);
    sigprocmask(SIG_SETMASK, &ours, NULL);
}

static void add_their_mask(const delivery *signal) {
    call_under(signal, SIG_BLOCK, &signal->previous.sa_mask);
}

static void set_only_their_mask(const delivery *signal) {
    sigset_t theirs = signal->previous.sa_mask;
    sigaddset(&theirs, signal->signo);
    call_under(signal, SIG_SETMASK, &theirs);
}

static void mask_only_for_siginfo(const delivery *signal) {
    (signal->previous.sa_flags & SA_SIGINFO ? right_chain : right_call)(signal);
}
SUBJECT(ignores_sa_mask, .chain = right_call)
SUBJECT(ignores_nodefer, .chain = add_their_mask)
SUBJECT(leaks_its_full_mask, .chain = add_their_mask, .blocks_all = true)
SUBJECT(drops_the_interrupted_mask, .chain = set_only_their_mask)
SUBJECT(masks_only_for_siginfo, .chain = mask_only_for_siginfo)

static void forward_without_resethand(const delivery *signal) {
    delivery copy = *signal;
    copy.previous.sa_flags &= (int)~SA_RESETHAND;
    right_forward(&copy);
}
SUBJECT(ignores_resethand, .forward = forward_without_resethand)

static void chain_once_then_return(const delivery *signal) {
    static bool has_fired;
    if (!has_fired)
        right_forward(signal);
    has_fired = (unsigned)signal->previous.sa_flags & SA_RESETHAND;
}
SUBJECT(ignores_after_resethand, .forward = chain_once_then_return)

static void restore_default(const delivery *signal) {
    set_action(signal->signo, SIG_DFL);
}
SUBJECT(counts_on_a_second_fault, .die = restore_default)

static void step_over_any_sigfpe(const delivery *signal) {
    (signal->signo == DIVIDE_SIGNAL ? right_step : right_forward)(signal);
}
SUBJECT(steps_over_sent_signals, .forward = step_over_any_sigfpe)

static void die_by_raise(const delivery *signal) {
    restore_default(signal);
    (void)raise(signal->signo);
}
SUBJECT(dies_by_raise, .die = die_by_raise)

static void die_by_kill(const delivery *signal) {
    restore_default(signal);
    kill(getpid(), signal->signo);
}
SUBJECT(dies_by_kill, .die = die_by_kill)

static void die_without_address(const delivery *signal) {
    siginfo_t info = {.si_signo = signal->signo, .si_code = signal->info->si_code};
    right_die(&(delivery){signal->signo, &info, signal->context, signal->previous});
}
SUBJECT(dies_without_address, .die = die_without_address)

static void step_aside(const delivery *signal) {
    sigaction(signal->signo, &signal->previous, NULL);
}
SUBJECT(saves_itself, .reinstalls = true)
SUBJECT(restores_itself, .reinstalls = true, .forward = step_aside)
