/* The claims of each signal. All of it is async-signal-safe; changes need the actions lock. */
#ifndef CT_HANDLERS_CLAIMS_H
#define CT_HANDLERS_CLAIMS_H

#include <crashtest/handlers.h>

/* Returns 0, EEXIST or ENOSPC. */
int ct_claims_add(int signo, ct_claim_fn claim);

/* Returns 0 or ENOENT. */
int ct_claims_remove(int signo, ct_claim_fn claim);

bool ct_claims_exist(int signo);

/* Asks each claim until one takes the signal, and returns whether one did. */
bool ct_claims_offer(int signo, siginfo_t *info, void *context);

#endif
