/* A signal handler to plant as the action that was there before a subject installed its own.
 *
 * It only makes a harmless system call, with its three arguments untouched and a mark as the
 * fourth, which the tracer turns into CT_EVENT_CHAINED. It has no data and no relocations, so a
 * copy of its bytes works in any process. Async-signal-safe. */
#ifndef CT_OBSERVE_PLANTED_H
#define CT_OBSERVE_PLANTED_H

#define CT_PLANTED_MARK 0x6374706c616e7465

#ifndef __ASSEMBLER__
#include <signal.h>

void ct_planted_handler(int signo, siginfo_t *info, void *context);
#endif

#endif
