/* Telling when a program is ready, and which thread is to take the fault. */
#ifndef CT_OBSERVE_PROGRAM_READINESS_H
#define CT_OBSERVE_PROGRAM_READINESS_H

#include "observation/milestone.h"
#include "observe/program/marker_writer.h"
#include "observe/subscriber.h"

typedef struct {
    ct_ready_kind kind;
    const char *text;   /* the regular expression or the function's name */
    const char *thread; /* the victim: "main", a name, or a number from 1; NULL for the ready one */
    ct_speaker speaker; /* if earlier runs have shown it, no system call need be followed */
} ct_readiness;

/* Part of a subscriber's state. It is all zeroes at first, but for the first three. */
typedef struct {
    const ct_readiness *wanted;
    int signo;           /* a quiet process that has a handler for it is preferred */
    bool is_exact;       /* its owner acts on ready_process, before the marker's writer goes on */
    pid_t ready_process; /* these two are 0 until they are known */
    pid_t victim;
    bool has_symbol;
    pid_t first_created; /* by the child's main thread */
    /* A thread that has printed the marker, and is finishing what it was doing: */
    pid_t speaker;
    int64_t speakers_cpu_time;
    int64_t quiet_since;
    ct_marker_writers writers;
    pid_t last_writer; /* to the stream that the marker is awaited on */
    uint64_t output_searched;
    /* If it is exact, a thread that has written the marker into a pipeline waits for its arrival.
     */
    pid_t held_writer;
    int64_t held_until;
} ct_ready_watch;

/* How often a program's threads are looked at. */
#define CT_PROGRAM_TICK (4 * CT_MILLISECOND)

/* The subscriber passes on these calls until there is a victim. */
void ct_readiness_on_stop(ct_ready_watch *watch, const ct_subscriber *owner, ct_stop *stop,
                          bool has_just_execed);
void ct_readiness_on_breakpoint(ct_ready_watch *watch, ct_stop *stop);
void ct_readiness_on_tick(ct_ready_watch *watch, ct_session *session);
bool ct_readiness_wants_syscalls(const ct_ready_watch *watch);

void ct_readiness_close(ct_ready_watch *watch);

/* For an exact one, at each tick, once its owner has acted. */
void ct_readiness_release(ct_ready_watch *watch, ct_session *session);

/* For a run that never got there: makes it an error, which begins with the consequence. */
void ct_readiness_fail(const ct_ready_watch *watch, ct_session *session, const char *consequence);

/* Sets a breakpoint on each function of that name: in the module that holds the address, or with 0
 * in the whole process. Returns whether there was any. */
bool ct_break_at_function(const ct_subscriber *owner, ct_stop *stop, const char *name,
                          uintptr_t module);

/* The address of the code that the thread has just mapped, or 0. */
uintptr_t ct_stop_mapped_code(const ct_stop *stop);

/* Samples the threads. True once all have been asleep in every sample for a while. */
bool ct_tree_is_quiet(const ct_session *session, int64_t *quiet_since);

#endif
