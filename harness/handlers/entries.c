#include "handlers/entries.h"

#include <errno.h>

#include "handlers/claims.h"
#include "handlers/fault_mask.h"
#include "handlers/forward.h"
#include "handlers/processor.h"

/* By entry first, so that installing for every signal touches one page and not several. */
static ct_saved_action previous_actions[CT_ENTRY_COUNT][NSIG];

ct_saved_action *ct_entry_previous(int entry, int signo) {
    return &previous_actions[entry][signo];
}

/* Not inlined, because a sanitizer's set-up of this frame must follow the end of alignment checks.
 * A claimed signal costs no system call. */
__attribute__((noinline)) static void dispatch(int entry, int signo, siginfo_t *info, void *context,
                                               bool alignment_check) {
    const ct_delivery delivery = {signo, info, context, errno, alignment_check};
    struct sigaction previous;
    ct_saved_action_load(ct_entry_previous(entry, signo), &previous);
    bool outer_note = ct_faults_enter_handler(signo, &previous.sa_mask);
    ct_offer offer = ct_claims_offer(signo, info, context);
    if (offer != CT_OFFER_TAKEN) {
        ct_saved_action_take(ct_entry_previous(entry, signo), &previous);
        if (offer == CT_OFFER_DECLINED || ct_action_is_handler(&previous))
            ct_forward(&delivery, &previous);
    }
    atomic_store(&ct_faults_may_be_blocked, outer_note);
    errno = delivery.saved_errno;
}

static void enter(int entry, int signo, siginfo_t *info, void *context) {
    bool alignment_check = ct_swap_alignment_check(false);
    dispatch(entry, signo, info, context, alignment_check);
    ct_swap_alignment_check(alignment_check);
}

#define DEFINE_ENTRY(entry)                                                                        \
    static void ct_chain_entry_##entry(int signo, siginfo_t *info, void *context) {                \
        enter(entry, signo, info, context);                                                        \
    }

DEFINE_ENTRY(0)
DEFINE_ENTRY(1)
DEFINE_ENTRY(2)
DEFINE_ENTRY(3)
DEFINE_ENTRY(4)
DEFINE_ENTRY(5)
DEFINE_ENTRY(6)
DEFINE_ENTRY(7)

ct_entry_fn ct_entry_function(int entry) {
    static const ct_entry_fn functions[] = {ct_chain_entry_0, ct_chain_entry_1, ct_chain_entry_2,
                                            ct_chain_entry_3, ct_chain_entry_4, ct_chain_entry_5,
                                            ct_chain_entry_6, ct_chain_entry_7};
    _Static_assert(sizeof functions / sizeof *functions == CT_ENTRY_COUNT, "one for each entry");
    return functions[entry];
}
