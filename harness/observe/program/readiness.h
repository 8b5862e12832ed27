/* Telling when a program is ready, and which thread is to take the fault. */
#ifndef CT_OBSERVE_PROGRAM_READINESS_H
#define CT_OBSERVE_PROGRAM_READINESS_H

#include "observe/program/marker_writer.h"
#include "observe/subscriber.h"

typedef enum { CT_READY_QUIET, CT_READY_STDOUT, CT_READY_STDERR, CT_READY_SYMBOL } ct_ready_kind;

static inline const char *ct_ready_kind_name(ct_ready_kind kind) {
    static const char *const names[] = {"quiet", "stdout", "stderr", "symbol"};
    return names[kind];
}

typedef struct {
    ct_ready_kind kind;
    const char *text;   /* the regular expression or the function's name */
    const char *thread; /* the victim: "main", a name, or a number from 1; NULL for the ready one */
} ct_readiness;

/* Part of a subscriber's state. It is all zeroes at first, but for `wanted` and `signo`. */
typedef struct {
    const ct_readiness *wanted;
    int signo;           /* a quiet process that has a handler for it is preferred */
    pid_t ready_process; /* these two are 0 until they are known */
    pid_t victim;
    bool has_symbol;
    /* A thread that has printed the marker, and is finishing what it was doing: */
    pid_t speaker;
    int64_t speakers_cpu_time;
    int64_t quiet_since;
    ct_marker_writers writers;
    pid_t last_writer; /* to the stream that the marker is awaited on */
    uint64_t output_searched;
} ct_ready_watch;

/* How often a program's threads are looked at. */
#define CT_PROGRAM_TICK (4 * CT_MILLISECOND)

/* The subscriber passes on these calls until there is a victim. */
void ct_readiness_on_stop(ct_ready_watch *watch, const ct_subscriber *owner, ct_stop *stop,
                          bool has_just_execed);
void ct_readiness_on_breakpoint(ct_ready_watch *watch, ct_stop *stop);
void ct_readiness_on_tick(ct_ready_watch *watch, ct_session *session);
bool ct_readiness_wants_syscalls(const ct_ready_watch *watch);

/* Samples the threads. True once all have been asleep in every sample for a while. */
bool ct_tree_is_quiet(const ct_session *session, int64_t *quiet_since);

#endif
