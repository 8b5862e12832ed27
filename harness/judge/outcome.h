/* All that a report needs to know about a case. */
#ifndef CT_JUDGE_OUTCOME_H
#define CT_JUDGE_OUTCOME_H

#include "judge/judgement.h"
#include "observation/observation.h"

typedef struct {
    ct_event_kind kind;
    pid_t thread;
    int signo;
    int code;
    uintptr_t address;
    uintptr_t pc;
    char text[256];
} ct_outcome_event;

/* All zeroes is the empty outcome. With repeats, the worst run stands for them all. */
typedef struct {
    ct_judgement judgement;
    ct_text detail; /* whole lines */
    CT_ARRAY(ct_outcome_event) events;
    struct {
        size_t runs[CT_VERDICT_COUNT];
        int64_t nanoseconds;
        bool has_encodings;
        size_t encodings_tried;
        size_t encodings_wrong;
    } counts;
} ct_outcome;

void ct_outcome_free(ct_outcome *outcome);

/* Replaces the events by those of an observation. */
void ct_outcome_set_events(ct_outcome *outcome, const ct_observation *seen);

/* Adds the runs of `more` to `total`, and frees `more`. */
void ct_outcome_merge(ct_outcome *total, ct_outcome *more);

size_t ct_outcome_runs(const ct_outcome *outcome);

/* To and from bytes, between processes of the same program. */
void ct_outcome_pack(const ct_outcome *outcome, ct_text *bytes);
bool ct_outcome_unpack(ct_outcome *outcome, const ct_text *bytes);

#endif
