/* The library's places in the chain of a signal's handlers.
 *
 * A handler that displaces ours may or may not chain to it, and we cannot tell which. To go on top
 * again we add a layer: another entry point with a previous action of its own. A signal then runs
 * new layer, their handler, old layer, and ends; a single entry point would go round for ever.
 *
 * Both functions are async-signal-safe, need the actions lock, and return 0 or an errno value. */
#ifndef CT_HANDLERS_LAYERS_H
#define CT_HANDLERS_LAYERS_H

/* Makes sure that one of our layers is on top. */
int ct_layers_push(int signo);

/* Restores the action beneath our layer, if one of ours is on top. */
int ct_layers_pop(int signo);

#endif
