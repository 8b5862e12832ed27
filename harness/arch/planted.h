/* Code that speaks to the tracer from inside a child, by a harmless system call with a mark as its
 * fourth argument. It has no data and no relocations, so a copy of it works in any process. */
#ifndef CT_ARCH_PLANTED_H
#define CT_ARCH_PLANTED_H

#define CT_PLANTED_MARK 0x6374706c616e7465
#define CT_STUB_DONE_MARK 0x637473747562656e

#ifndef __ASSEMBLER__
#include <signal.h>

/* To plant as the action that was there before a subject installed its own. It passes on its three
 * arguments, which the tracer turns into CT_EVENT_CHAINED. Async-signal-safe. */
void ct_planted_handler(int signo, siginfo_t *info, void *context);

/* The whole of the code. It begins by saying that a crasher's stub is done, so a copy goes straight
 * after the stubs. The restorer is what a planted handler returns to where libc has set none. */
extern const char ct_planted_start[], ct_planted_restorer[], ct_planted_end[];
#endif

#endif
