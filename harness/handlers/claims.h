/* The claims of each signal. All of it is async-signal-safe; changes need the actions lock. */
#ifndef CT_HANDLERS_CLAIMS_H
#define CT_HANDLERS_CLAIMS_H

#include <crashtest/handlers.h>

/* Returns 0, EEXIST or ENOSPC. */
int ct_claims_add(int signo, ct_claim_fn claim);

/* Returns 0 or ENOENT. */
int ct_claims_remove(int signo, ct_claim_fn claim);

bool ct_claims_exist(int signo);

/* Names the one claim that only listens: it looks at no argument, and passes every signal on, but a
 * signal that it has heard has had its effect. It needs no lock. */
void ct_claims_set_listener(ct_claim_fn claim);

typedef enum { CT_OFFER_DECLINED, CT_OFFER_HEARD, CT_OFFER_TAKEN } ct_offer;

/* Asks each claim until one takes the signal. Without `info` or `context` only the listener is. */
ct_offer ct_claims_offer(int signo, siginfo_t *info, void *context);

#endif
