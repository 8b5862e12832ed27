/* What the handlers need from the processor. All of it is async-signal-safe. */
#ifndef CT_HANDLERS_PROCESSOR_H
#define CT_HANDLERS_PROCESSOR_H

#include <signal.h>
#include <stdbool.h>

/* Sets whether a misaligned access faults, and returns whether it did before. A handler inherits
 * the setting of the code that it interrupts, and libc does not survive it. */
bool ct_swap_alignment_check(bool enabled);

/* Moves `context` past the integer divide that raised this SIGFPE, or returns false if none did. */
bool ct_step_over_divide(const siginfo_t *info, void *context);

#endif
