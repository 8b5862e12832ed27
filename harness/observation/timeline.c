#include "observation/timeline.h"

enum { FIRST_EVENTS = 14, LAST_EVENTS = 10, EVENTS_OF_THE_CAUSE = 6 };

ct_event_kind ct_outcome_event_kind(const ct_fault *fault) {
    if (fault->outcome == CT_JUMP)
        return CT_EVENT_LEFT;
    return fault->handler.serial ? CT_EVENT_RESUMED : CT_EVENT_IGNORED;
}

ct_event ct_event_of_fault(const ct_fault *fault, ct_event_kind kind) {
    const ct_moment *moment = kind == CT_EVENT_HANDLER ? &fault->handler : &fault->resumed;
    return (ct_event){.kind = kind,
                      .serial = kind == CT_EVENT_FAULT ? fault->serial : moment->serial,
                      .process = fault->story->process,
                      .thread = fault->thread,
                      .at = kind == CT_EVENT_FAULT ? fault->at : moment->at,
                      .fault = fault,
                      .signo = fault->signo};
}

static void add(ct_timeline *timeline, ct_event event) {
    ct_event *slot = event.serial ? CT_PUSH(timeline) : NULL;
    if (slot)
        *slot = event;
}

static void add_story(ct_timeline *timeline, const ct_story *story) {
    CT_EACH (fault, &story->faults) {
        add(timeline, ct_event_of_fault(fault, CT_EVENT_FAULT));
        add(timeline, ct_event_of_fault(fault, CT_EVENT_HANDLER));
        add(timeline, ct_event_of_fault(fault, ct_outcome_event_kind(fault)));
    }
    CT_EACH (call, &story->calls)
        add(timeline, (ct_event){CT_EVENT_CALL, call->serial, story->process, call->thread,
                                 call->at, .call = call, .signo = ct_story_root(story)->signo});
}

static int by_serial(const void *one, const void *other) {
    uint32_t first = ((const ct_event *)one)->serial;
    uint32_t second = ((const ct_event *)other)->serial;
    return (first > second) - (first < second);
}

/* Among many harmless faults, what we did to a program must still show, and what killed it. */
static void cut(ct_timeline *timeline, const ct_observation *seen) {
    const ct_fault *first = ct_first_fault(seen);
    const ct_fault *fatal = ct_fatal_fault(seen);
    size_t kept = 0;
    size_t of_the_cause = 0;
    for (size_t i = 0; i < timeline->count; i++) {
        const ct_event *event = &timeline->items[i];
        bool is_of_the_cause = fatal && event->fault && event->fault->story == fatal->story;
        if ((is_of_the_cause && of_the_cause++ < EVENTS_OF_THE_CAUSE) || i < FIRST_EVENTS ||
            i + LAST_EVENTS >= timeline->count || event->kind == CT_EVENT_CHANGE ||
            (first && event->serial == first->serial))
            timeline->items[kept++] = *event;
    }
    timeline->count = kept;
}

ct_timeline ct_timeline_of(const ct_observation *seen) {
    ct_timeline timeline = {0};
    CT_EACH (event, &seen->events)
        add(&timeline, *event);
    for (const ct_story *story = seen->stories; story; story = story->next)
        add_story(&timeline, story);
    CT_EACH (run, &seen->chained)
        add(&timeline, (ct_event){CT_EVENT_CHAINED,
                                  run->serial,
                                  run->process,
                                  run->thread,
                                  {.pc = run->context_pc},
                                  .chained = run,
                                  .signo = run->signo});
    if (timeline.items) {
        qsort(timeline.items, timeline.count, sizeof *timeline.items, by_serial);
        cut(&timeline, seen);
    }
    return timeline;
}
