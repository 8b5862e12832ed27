#include "handlers/layers.h"

#include <errno.h>

#include "handlers/entries.h"

enum { NO_LAYER = -1 };

typedef enum {
    LAYER_FREE,
    LAYER_IN_USE,    /* It is on top, or a later handler may chain to it. */
    LAYER_OVERTAKEN, /* What lay beneath it has been installed again, above it. */
} layer_state;

/* Layer i has entry i. */
typedef struct {
    layer_state state[CT_ENTRY_COUNT];
    sighandler_t covered[CT_ENTRY_COUNT];
    int newest;
} signal_layers;

static signal_layers layers_of[NSIG];

static int layer_of_action(const struct sigaction *action) {
    for (int layer = 0; layer < CT_ENTRY_COUNT; layer++)
        if (action->sa_sigaction == ct_entry_function(layer))
            return layer;
    return NO_LAYER;
}

/* Layers are taken in rotation, so that the one reused is the least likely to be remembered. */
static int next_in_state(const signal_layers *layers, layer_state state) {
    for (int step = 1; step <= CT_ENTRY_COUNT; step++) {
        int layer = (layers->newest + step) % CT_ENTRY_COUNT;
        if (layers->state[layer] == state)
            return layer;
    }
    return NO_LAYER;
}

/* A handler that was beneath a layer and is on top again may now chain to that layer, which must
 * then not chain back. What the handler used to chain to is lost, so the chain ends in SIG_DFL. */
static void retire_overtaken(int signo, const struct sigaction *top) {
    const struct sigaction by_default = {.sa_handler = SIG_DFL};
    signal_layers *layers = &layers_of[signo];
    for (int layer = 0; layer < CT_ENTRY_COUNT; layer++) {
        if (layers->state[layer] != LAYER_IN_USE || layers->covered[layer] != top->sa_handler)
            continue;
        layers->state[layer] = LAYER_OVERTAKEN;
        if (ct_action_is_handler(top))
            ct_saved_action_store(ct_entry_previous(layer, signo), &by_default);
    }
}

/* The kernel acts on the mask and these flags before a handler runs, so ours must carry them. */
static struct sigaction action_for(int signo, int layer) {
    struct sigaction previous;
    ct_saved_action_load(ct_entry_previous(layer, signo), &previous);
    struct sigaction ours = {.sa_sigaction = ct_entry_function(layer)};
    ours.sa_flags = SA_SIGINFO | SA_ONSTACK | (previous.sa_flags & (SA_NOCLDSTOP | SA_NOCLDWAIT));
    if (ct_action_is_handler(&previous)) {
        ours.sa_mask = previous.sa_mask;
        ours.sa_flags |= previous.sa_flags & SA_RESTART;
    } else {
        ours.sa_flags |= SA_RESTART;
    }
    if (signo == SIGCHLD && previous.sa_handler == SIG_IGN)
        ours.sa_flags |= SA_NOCLDWAIT;
    return ours;
}

/* Results start zeroed, because a sanitizer that keeps a signal for itself has sigaction succeed
 * and do nothing. */
static int swap_action(int signo, const struct sigaction *action, struct sigaction *displaced) {
    *displaced = (struct sigaction){.sa_handler = SIG_DFL};
    return sigaction(signo, action, displaced) == 0 ? 0 : errno;
}

static int put_on_top(int signo, int layer, struct sigaction *displaced) {
    const struct sigaction ours = action_for(signo, layer);
    int error = swap_action(signo, &ours, displaced);
    if (error)
        return error;
    struct sigaction top;
    swap_action(signo, NULL, &top);
    if (layer_of_action(&top) == NO_LAYER && top.sa_handler == displaced->sa_handler)
        return EPERM;
    layers_of[signo].state[layer] = LAYER_IN_USE;
    layers_of[signo].newest = layer;
    return 0;
}

/* The previous action is saved first, since a signal can arrive before sigaction has returned. */
static int cover(int signo, int layer, const struct sigaction *top, struct sigaction *displaced) {
    ct_saved_action_store(ct_entry_previous(layer, signo), top);
    layers_of[signo].covered[layer] = top->sa_handler;
    return put_on_top(signo, layer, displaced);
}

static int add_layer(int signo, const struct sigaction *top) {
    int layer = next_in_state(&layers_of[signo], LAYER_FREE);
    if (layer == NO_LAYER)
        layer = next_in_state(&layers_of[signo], LAYER_OVERTAKEN);
    if (layer == NO_LAYER)
        return ENOSPC;
    retire_overtaken(signo, top);

    struct sigaction displaced;
    int error = cover(signo, layer, top, &displaced);
    if (error || displaced.sa_handler == top->sa_handler || layer_of_action(&displaced) != NO_LAYER)
        return error;
    /* The action changed after we read it: another thread set it, or SA_RESETHAND fired. */
    struct sigaction ours;
    return cover(signo, layer, &displaced, &ours);
}

int ct_layers_push(int signo) {
    struct sigaction top;
    int error = swap_action(signo, NULL, &top);
    if (error)
        return error;
    int layer = layer_of_action(&top);
    /* A layer on top is set again, because one put back with signal() has lost its flags. */
    return layer == NO_LAYER ? add_layer(signo, &top) : put_on_top(signo, layer, &top);
}

int ct_layers_pop(int signo) {
    struct sigaction top;
    int error = swap_action(signo, NULL, &top);
    int layer = layer_of_action(&top);
    if (error || layer == NO_LAYER)
        return error;

    struct sigaction previous;
    ct_saved_action_load(ct_entry_previous(layer, signo), &previous);
    error = swap_action(signo, &previous, &top);
    if (error)
        return error;
    if (layer_of_action(&top) !=
        layer) /* Another thread has just covered us; put its action back. */
        return swap_action(signo, &top, &previous);
    layers_of[signo].state[layer] = LAYER_FREE;
    return 0;
}
