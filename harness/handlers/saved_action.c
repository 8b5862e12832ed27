#include "handlers/saved_action.h"

#include <string.h>

/* The kernel's mask is the first word of libc's much larger sigset_t. */
_Static_assert(NSIG - 1 <= 64, "every signal has a bit in one word");

void ct_saved_action_store(ct_saved_action *saved, const struct sigaction *action) {
    uint64_t mask = 0;
    memcpy(&mask, &action->sa_mask, sizeof mask);
    unsigned next = atomic_load(&saved->version) + 1;
    ct_action_copy *copy = &saved->copies[next & 1];
    atomic_store(&copy->handler, action->sa_handler);
    atomic_store(&copy->mask, mask);
    atomic_store(&copy->flags, action->sa_flags);
    atomic_store(&saved->version, next);
}

/* Returns the copy that was read. */
static ct_action_copy *load_current(ct_saved_action *saved, struct sigaction *action) {
    for (;;) {
        unsigned version = atomic_load(&saved->version);
        ct_action_copy *copy = &saved->copies[version & 1];
        uint64_t mask = atomic_load(&copy->mask);
        *action = (struct sigaction){.sa_handler = atomic_load(&copy->handler),
                                     .sa_flags = atomic_load(&copy->flags)};
        memcpy(&action->sa_mask, &mask, sizeof mask);
        if (atomic_load(&saved->version) == version)
            return copy;
    }
}

void ct_saved_action_load(ct_saved_action *saved, struct sigaction *action) {
    load_current(saved, action);
}

static bool is_one_shot(const struct sigaction *action) {
    return ct_action_is_handler(action) && ((unsigned)action->sa_flags & SA_RESETHAND) != 0;
}

void ct_saved_action_take(ct_saved_action *saved, struct sigaction *action) {
    for (;;) {
        ct_action_copy *copy = load_current(saved, action);
        sighandler_t seen = action->sa_handler;
        if (!is_one_shot(action) || atomic_compare_exchange_strong(&copy->handler, &seen, SIG_DFL))
            return;
    }
}
