/* Breakpoints on the functions that a driver watches. They go in when a handler is entered, and
 * each comes out at its first hit after the handlers are done, so other code runs at full speed. */
#ifndef CT_OBSERVE_WATCH_H
#define CT_OBSERVE_WATCH_H

#include "observe/stop.h"
#include "observe/threads.h"

#include <signal.h>

typedef struct {
    uintptr_t function;
    uint8_t original;
    pid_t owner;    /* the process that it is for, or 0 once that has called exec */
    pid_t armed_in; /* a process, or 0 */
    bool ever_armed;
    unsigned hits; /* since the outermost handler was entered */
    ct_call_filter *is_ignored;
} ct_watch;

typedef struct {
    CT_ARRAY(ct_watch) list;
    uint8_t opcode;
    bool tripwires_are_whole;
} ct_watches;

void ct_watches_arm(ct_stop *stop, const ct_thread *thread);

void ct_watches_forget(ct_watches *watches, pid_t process);

/* Takes every breakpoint out for good. */
void ct_watches_remove(ct_stop *stop);

/* Returns whether the signal was a breakpoint of ours, which is then dealt with. */
bool ct_watches_hit(ct_stop *stop, ct_thread *thread, const siginfo_t *info);

/* Puts back the breakpoint that the thread was stepping over, if any. Call it at every stop. */
void ct_watches_end_step(ct_stop *stop, ct_thread *thread);

#endif
