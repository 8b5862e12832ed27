/* Subjects with nothing wrong. */
#include "subjects/parts.h"

#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

SUBJECT(install, .handle = right_handle)

EXPORT void uninstall(void) {
    uninstall_parts();
}

EXPORT void init_thread(void) {
    give_thread_a_stack();
}

/* As a crash reporter does. */
SUBJECT(claims_nothing, .step = right_forward)

/* The fault comes again, and the kernel delivers it to the action that was put back. */
static void put_previous_back(const delivery *signal) {
    if (signal->info->si_code > 0 && signal->signo != SIGTRAP && signal->signo != SIGSYS)
        sigaction(signal->signo, &signal->previous, NULL);
    else
        right_forward(signal);
}
SUBJECT(steps_aside, .forward = put_previous_back)

/* Stepping over every fault of one signal is a policy, and leaves nothing to chain. */
static void step_over_any_cause(const delivery *signal) {
    (signal->signo == DIVIDE_SIGNAL && signal->info->si_code > 0 ? right_step
                                                                 : right_forward)(signal);
}
SUBJECT(claims_every_cause, .forward = step_over_any_cause)

SUBJECT(blocks_everything, .blocks_all = true)

static void step_by_thread_local(const delivery *signal) {
    static _Thread_local volatile unsigned long length;
    length = length_at_pc(signal);
    set_pc(signal, pc_of(signal) + length);
}

static void die_by_thread_local(const delivery *signal) {
    static _Thread_local volatile int depth;
    depth = depth + 1;
    right_die(signal);
}
SUBJECT(uses_thread_locals, .step = step_by_thread_local, .die = die_by_thread_local)

static void return_to_the_fault(const delivery *signal) {
    if (signal->info->si_code > 0 && signal->signo != SIGTRAP && signal->signo != SIGSYS)
        set_action(signal->signo, SIG_DFL);
    else
        right_die(signal);
}
SUBJECT(lets_the_fault_kill, .die = return_to_the_fault)

static void step_under_spin_lock(const delivery *signal) {
    static atomic_bool is_locked;
    while (atomic_exchange(&is_locked, true)) {
    }
    right_step(signal);
    is_locked = false;
}
SUBJECT(takes_turns, .step = step_under_spin_lock)

/* The first thread writes a long report, and any other waits for the end. */
static void report_or(part *wait, const delivery *signal) {
    static atomic_bool is_reporting;
    if (atomic_exchange(&is_reporting, true)) {
        wait(signal);
        return;
    }
    for (int line = 0; line < 400; line++)
        getppid();
    right_die(signal);
}

static void report_or_pause(const delivery *signal) {
    report_or(hang, signal);
}
SUBJECT(parks_later_threads, .die = report_or_pause, .blocks_all = true)

static void report_or_retry(const delivery *signal) {
    report_or(do_nothing, signal);
}
SUBJECT(lets_later_threads_retry, .die = report_or_retry, .blocks_all = true)

/* Each of these loops comes back to the same registers, and yet ends. */
static void wait_for_the_clock(const delivery *signal) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    for (int ticks = 0; ticks < 20; ticks++)
        for (long before = now.tv_nsec; now.tv_nsec == before;)
            clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    right_die(signal);
}
SUBJECT(watches_the_clock, .die = wait_for_the_clock)

static void count_down(const delivery *signal) {
    static atomic_int left = 20 * 1000 * 1000;
    while (--left) {
    }
    right_die(signal);
}
SUBJECT(counts_in_memory, .die = count_down)

EXPORT void installs_nothing(void) {}
