/* Records the calls that handlers make of chosen functions. The breakpoints go in when a handler is
 * entered, and each comes out at its first hit after that, so other code runs at full speed. */
#ifndef CT_OBSERVE_SUBSCRIBERS_WATCH_H
#define CT_OBSERVE_SUBSCRIBERS_WATCH_H

#include "observe/subscriber.h"

/* Whether the call that the stopped thread is making does not count. */
typedef bool ct_call_filter(pid_t thread, const ct_registers *registers);

typedef struct {
    uintptr_t address;
    const char *name;
    ct_call_filter *is_ignored; /* may be NULL */
    /* The watcher's own: */
    bool is_set;
    bool was_reached;
    unsigned hits; /* since the outermost handler was entered */
} ct_watched;

/* All zeroes watches nothing. Its owner adds to it as faults come, and frees the items. */
typedef struct {
    CT_ARRAY(ct_watched) functions;
    bool only_first_story;
    /* If not 0, the subject's own faults of this signal count all the same. So do the calls of a
     * thread that the handler wakes, and then waits for. */
    int audited_signal;
    pid_t process; /* whose addresses they are */
    int handled;   /* the signal that the breakpoints were chosen for */
} ct_watch;

/* A function of another process than the last replaces all the others. */
void ct_watch_add(ct_watch *watch, const ct_stop *stop, ct_watched function);

/* Returns NULL if the address is not watched. */
ct_watched *ct_watch_find(const ct_watch *watch, uintptr_t address);

ct_subscriber ct_call_watcher(ct_watch *watch);

#endif
