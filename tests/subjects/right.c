/* Subjects with nothing wrong. */
#include "subjects/parts.h"

SUBJECT(install, .handle = right_handle)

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

/* Stepping over every SIGFPE is a policy, and leaves nothing to chain. */
static void step_over_floats(const delivery *signal) {
    (signal->signo == SIGFPE && signal->info->si_code > 0 ? right_step : right_forward)(signal);
}
SUBJECT(claims_every_sigfpe, .forward = step_over_floats)

EXPORT void installs_nothing(void) {}
