/* What the checks share that compare a subject in a hostile process with itself in a calm one. */
#ifndef CT_CHECKS_SIGNALS_HOSTILE_H
#define CT_CHECKS_SIGNALS_HOSTILE_H

#include "checks/signals/checks.h"
#include "judge/hostile.h"

/* Follows the report of the first provoked fault. */
typedef struct {
    ct_transcript *transcript;
    pid_t thread;    /* that took the fault, or 0 before it */
    pid_t co_writer; /* another whose writes count, or 0 */
    bool is_ending;  /* the thread has begun to end the process, or to leave the handler */
    bool is_write;   /* its latest system call is part of the report */
    size_t out_size, err_size; /* at the fault */
} ct_scribe;

/* It comes before the subscribers that read it. Each run starts its transcript afresh. */
ct_subscriber ct_transcriber(ct_scribe *scribe);

/* What the calm run showed besides its report. */
typedef struct {
    const ct_crasher *crasher; /* the first that the subject does not claim */
    bool is_confirmed;         /* by a second calm run */
    uint64_t catchable; /* the signals that had a handler, unblocked, at some call of the report */
} ct_calm;

/* One case's runs. It is the context of the check's own subscriber. */
typedef struct {
    ct_trial trial; /* of the hostile runs, with the calm run's crasher */
    ct_comparison runs;
    ct_calm calm;
    ct_scribe scribe;
    const void *variant; /* what this run does, in the check's own terms */
} ct_hostile;

/* Sets up the trial, with no calm run. */
void ct_hostile_open(ct_hostile *hostile, ct_trial trial, ct_cause circumstance);

/* The same, and makes the calm run. Returns false, with the outcome decided, unless that passes. */
bool ct_hostile_begin(ct_hostile *hostile, ct_trial trial, ct_cause circumstance,
                      ct_outcome *outcome);

/* Makes one hostile run, as ct_try_and_keep does. A failure's reason begins with `situation`. */
bool ct_hostile_try(ct_hostile *hostile, ct_subscriber steering, const char *situation,
                    ct_outcome *outcome);

void ct_name_situation(ct_judgement *judgement, const char *situation);

/* A place in a report: one of its writes, or where there are none, a system call. From 1. */
unsigned ct_report_points(const ct_hostile *hostile);
unsigned ct_report_point(const ct_hostile *hostile, const ct_stop *stop); /* 0 if it is at none */

/* Has the thread call a crasher's stub, and tells whether it has come back from there. */
uintptr_t ct_enter_crasher(const ct_hostile *hostile, ct_stop *stop, const ct_registers *from);
bool ct_is_back_from_crasher(const ct_stop *stop, uintptr_t entry_sp);

#endif
