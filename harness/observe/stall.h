/* Proves that a child which has faulted can never go on, so that its timeout need not be awaited.
 *
 * Time only says when to look. The proof is that each thread either sleeps until another wakes it,
 * or runs a loop that changes nothing. Any other hang is left to the timeout. */
#ifndef CT_OBSERVE_STALL_H
#define CT_OBSERVE_STALL_H

#include "observe/stop.h"
#include "observe/tracee.h"

struct ct_session;

typedef struct {
    int64_t look_at; /* or 0 for never */
    int unmet;       /* threads that were created, less those that have stopped at least once */
    bool has_alarm;
} ct_stall;

void ct_stall_on_stop(struct ct_session *session);
void ct_stall_on_syscall(ct_stall *stall, const ct_syscall *call);

/* Call it once `look_at` has come. It may deal with stops, and so may end the session. */
bool ct_stall_is_proven(struct ct_session *session);

/* For each processor: whether the instruction's whole effect shows in the general registers, or
 * follows from them. One that counts in memory, reads a clock or enters the kernel does not. */
bool ct_stall_is_transparent(const ct_instruction *instruction);

#endif
