#include "handlers/claims.h"

#include <errno.h>
#include <stdatomic.h>

enum { CLAIMS_PER_SIGNAL = 8 };

typedef _Atomic(ct_claim_fn) claim_slot;

/* A claim never moves, so a handler cannot miss it while another is added or removed. */
static claim_slot slots[NSIG][CLAIMS_PER_SIGNAL];
static claim_slot listener;

static claim_slot *find(int signo, ct_claim_fn claim) {
    for (int i = 0; i < CLAIMS_PER_SIGNAL; i++)
        if (atomic_load(&slots[signo][i]) == claim)
            return &slots[signo][i];
    return NULL;
}

int ct_claims_add(int signo, ct_claim_fn claim) {
    if (find(signo, claim))
        return EEXIST;
    claim_slot *vacant = find(signo, NULL);
    if (!vacant)
        return ENOSPC;
    atomic_store(vacant, claim);
    return 0;
}

int ct_claims_remove(int signo, ct_claim_fn claim) {
    claim_slot *slot = find(signo, claim);
    if (!slot)
        return ENOENT;
    atomic_store(slot, NULL);
    return 0;
}

bool ct_claims_exist(int signo) {
    for (int i = 0; i < CLAIMS_PER_SIGNAL; i++)
        if (atomic_load(&slots[signo][i]))
            return true;
    return false;
}

void ct_claims_set_listener(ct_claim_fn claim) {
    atomic_store(&listener, claim);
}

ct_offer ct_claims_offer(int signo, siginfo_t *info, void *context) {
    ct_offer result = CT_OFFER_DECLINED;
    for (int i = 0; i < CLAIMS_PER_SIGNAL; i++) {
        ct_claim_fn claim = atomic_load(&slots[signo][i]);
        if (claim && claim == atomic_load(&listener)) {
            claim(signo, info, context);
            result = CT_OFFER_HEARD;
        } else if (claim && info && context && claim(signo, info, context)) {
            return CT_OFFER_TAKEN;
        }
    }
    return result;
}
