/* Installs and removes claims. All of it is async-signal-safe. */
#include <crashtest/handlers.h>

#include <errno.h>

#include "handlers/claims.h"
#include "handlers/layers.h"
#include "handlers/lock.h"

/* The claim comes first, so that the handler has it from its first signal. */
static int install(int signo, ct_claim_fn claim) {
    int added = ct_claims_add(signo, claim);
    if (added == ENOSPC)
        return ENOSPC;
    int error = ct_layers_push(signo);
    if (error && added != EEXIST)
        ct_claims_remove(signo, claim);
    return error;
}

static int uninstall(int signo, ct_claim_fn claim) {
    int error = ct_claims_remove(signo, claim);
    if (error || ct_claims_exist(signo))
        return error;
    return ct_layers_pop(signo);
}

static int under_lock(int (*change)(int, ct_claim_fn), int signo, ct_claim_fn claim) {
    if (signo <= 0 || signo >= NSIG || !claim)
        return EINVAL;
    ct_actions_guard guard;
    ct_actions_lock(&guard);
    int error = change(signo, claim);
    ct_actions_unlock(&guard);
    return error;
}

int ct_chain_install(int signo, ct_claim_fn claim) {
    return under_lock(install, signo, claim);
}

int ct_chain_uninstall(int signo, ct_claim_fn claim) {
    return under_lock(uninstall, signo, claim);
}
