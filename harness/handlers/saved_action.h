/* A struct sigaction that handlers read, without waiting, while another thread replaces it.
 * All of it is async-signal-safe. */
#ifndef CT_HANDLERS_SAVED_ACTION_H
#define CT_HANDLERS_SAVED_ACTION_H

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    _Atomic(sighandler_t) handler;
    _Atomic uint64_t mask;
    atomic_int flags;
} ct_action_copy;

/* The low bit of `version` picks the current copy; the writer fills the other. */
typedef struct {
    ct_action_copy copies[2];
    atomic_uint version;
} ct_saved_action;

/* SA_SIGINFO says nothing about this: it may be set beside SIG_DFL and SIG_IGN. */
static inline bool ct_action_is_handler(const struct sigaction *action) {
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* The caller holds the actions lock. */
void ct_saved_action_store(ct_saved_action *saved, const struct sigaction *action);

void ct_saved_action_load(ct_saved_action *saved, struct sigaction *action);

/* Loads the action for one delivery. A handler with SA_RESETHAND goes to exactly one caller, and
 * SIG_DFL takes its place. */
void ct_saved_action_take(ct_saved_action *saved, struct sigaction *action);

#endif
