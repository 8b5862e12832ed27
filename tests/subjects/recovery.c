/* Subjects that return to code which goes on, and leave something amiss for it. */
#include "subjects/parts.h"

#include <errno.h>
#include <unistd.h>

static void handle_then_fail_a_call(const delivery *signal) {
    right_handle(signal);
    spoil_errno(signal);
}
SUBJECT(spoils_errno, .handle = handle_then_fail_a_call)

static void save_too_late(const delivery *signal) {
    errno = 0;
    right_handle(signal);
}
SUBJECT(clears_errno, .handle = save_too_late)

static void handle_then_log(const delivery *signal) {
    right_handle(signal);
    if (write(STDERR_FILENO, "handled\n", 8) < 0)
        return;
}
SUBJECT(logs_without_saving_errno, .handle = handle_then_log)

static void spoil_on_a_divide(const delivery *signal) {
    (is_faulted_divide(signal) ? handle_then_fail_a_call : right_handle)(signal);
}
SUBJECT(spoils_errno_on_divides, .handle = spoil_on_a_divide)

static void spoil_on_a_sent_signal(const delivery *signal) {
    (signal->info->si_code <= 0 ? handle_then_fail_a_call : right_handle)(signal);
}
SUBJECT(spoils_errno_when_sent, .handle = spoil_on_a_sent_signal)

SUBJECT(is_one_shot, .flip_flags = (int)SA_RESETHAND)

static void step_and_uninstall(const delivery *signal) {
    right_step(signal);
    sigaction(signal->signo, &signal->previous, NULL);
}
SUBJECT(uninstalls_itself, .step = step_and_uninstall)

static void step_and_block(const delivery *signal) {
    right_step(signal);
    sigaddset(&signal->context->uc_sigmask, signal->signo);
}
SUBJECT(leaves_the_signal_blocked, .step = step_and_block)

static void step_behind_a_guard(const delivery *signal) {
    static bool is_inside;
    (is_inside ? right_die : right_step)(signal);
    is_inside = true;
}
SUBJECT(never_clears_its_guard, .step = step_behind_a_guard)

static void step_by_running_total(const delivery *signal) {
    static unsigned long advance;
    advance += length_at_pc(signal);
    set_pc(signal, pc_of(signal) + advance);
}
SUBJECT(accumulates_lengths, .step = step_by_running_total)
