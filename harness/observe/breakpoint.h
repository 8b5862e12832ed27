/* The one-byte instructions that serve as breakpoints. */
#ifndef CT_OBSERVE_BREAKPOINT_H
#define CT_OBSERVE_BREAKPOINT_H

#include <signal.h>
#include <stdint.h>

/* An instruction that raises some other signal than `handled`. The kernel resets the handler of a
 * signal that is raised while it is blocked, as `handled` is while its handler runs. */
uint8_t ct_breakpoint_opcode(int handled);

/* The address of the breakpoint that would have raised this signal at this PC, or 0. */
uintptr_t ct_breakpoint_address(const siginfo_t *info, uintptr_t pc);

#endif
