#include "judge/outcome.h"

#include "judge/describe.h"
#include "observation/timeline.h"

#include <stdio.h>

void ct_outcome_free(ct_outcome *outcome) {
    ct_text_free(&outcome->judgement.reason);
    ct_text_free(&outcome->detail);
    free(outcome->events.items);
    *outcome = (ct_outcome){0};
}

void ct_outcome_set_events(ct_outcome *outcome, const ct_observation *seen) {
    ct_text line = {0};
    outcome->events.count = 0;
    ct_timeline timeline = ct_timeline_of(seen);
    CT_EACH (event, &timeline) {
        ct_outcome_event *copy = CT_PUSH(&outcome->events);
        if (!copy)
            continue;
        copy->kind = event->kind;
        copy->thread = event->thread;
        copy->signo = event->signo;
        copy->code = event->fault ? event->fault->code : 0;
        copy->address = event->fault ? event->fault->address : 0;
        copy->pc = event->at.pc;
        ct_text_truncate(&line, 0);
        ct_describe_event(&line, seen, event);
        (void)snprintf(copy->text, sizeof copy->text, "%s", ct_text_string(&line));
    }
    free(timeline.items);
    ct_text_free(&line);
}

size_t ct_outcome_runs(const ct_outcome *outcome) {
    size_t runs = 0;
    for (size_t i = 0; i < CT_VERDICT_COUNT; i++)
        runs += outcome->counts.runs[i];
    return runs;
}

void ct_outcome_merge(ct_outcome *total, ct_outcome *more) {
    if (ct_outcome_runs(total) == 0 ||
        ct_verdict_is_worse(more->judgement.verdict, total->judgement.verdict)) {
        ct_outcome better = *total;
        *total = *more;
        *more = better;
    }
    for (size_t i = 0; i < CT_VERDICT_COUNT; i++)
        total->counts.runs[i] += more->counts.runs[i];
    total->counts.nanoseconds += more->counts.nanoseconds;
    ct_outcome_free(more);
}

typedef struct {
    ct_ruling verdict;
    ct_cause cause, wider;
    __typeof__(((ct_outcome *)0)->counts) counts;
    size_t reason_size;
    size_t detail_size;
    size_t event_count;
} header;

void ct_outcome_pack(const ct_outcome *outcome, ct_text *bytes) {
    const ct_text *reason = &outcome->judgement.reason;
    header head;
    memset(&head, 0, sizeof head);
    head.verdict = outcome->judgement.verdict;
    head.cause = outcome->judgement.cause;
    head.wider = outcome->judgement.wider;
    memcpy(&head.counts, &outcome->counts, sizeof head.counts);
    head.reason_size = reason->size;
    head.detail_size = outcome->detail.size;
    head.event_count = outcome->events.count;
    ct_text_append(bytes, &head, sizeof head);
    ct_text_append(bytes, reason->data, reason->size);
    ct_text_append(bytes, outcome->detail.data, outcome->detail.size);
    ct_text_append(bytes, outcome->events.items, head.event_count * sizeof(ct_outcome_event));
}

bool ct_outcome_unpack(ct_outcome *outcome, const ct_text *bytes) {
    header head;
    if (bytes->size < sizeof head)
        return false;
    memcpy(&head, bytes->data, sizeof head);
    size_t events_size = head.event_count * sizeof(ct_outcome_event);
    if (bytes->size != sizeof head + head.reason_size + head.detail_size + events_size)
        return false;
    const char *at = bytes->data + sizeof head;
    outcome->judgement.verdict = head.verdict;
    outcome->judgement.cause = head.cause;
    outcome->judgement.wider = head.wider;
    outcome->counts = head.counts;
    ct_text_append(&outcome->judgement.reason, at, head.reason_size);
    ct_text_append(&outcome->detail, at + head.reason_size, head.detail_size);
    at += head.reason_size + head.detail_size;
    for (size_t i = 0; i < head.event_count; i++) {
        ct_outcome_event *event = CT_PUSH(&outcome->events);
        if (event)
            memcpy(event, at + i * sizeof *event, sizeof *event);
    }
    return true;
}
