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
