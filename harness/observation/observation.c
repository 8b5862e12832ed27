#include "observation/observation.h"

#include <errno.h>
#include <stdio.h>

/* A timeline that reaches the limit keeps this many events at each end. */
enum { EVENT_LIMIT = 2048, EVENTS_KEPT = 512 };

void ct_observation_free(ct_observation *seen) {
    CT_EACH (map, &seen->maps)
        ct_text_free(map);
    CT_EACH (string, &seen->strings)
        free(*string);
    free(seen->events.items);
    free(seen->backtraces.items);
    free(seen->findings.items);
    free(seen->actions.items);
    free(seen->maps.items);
    free(seen->strings.items);
    ct_output_free(&seen->out);
    ct_output_free(&seen->err);
    *seen = (ct_observation){0};
}

void ct_observation_fail(ct_observation *seen, const char *what, int error) {
    if (!seen->error[0])
        (void)snprintf(seen->error, sizeof seen->error, "%s%s%s", what, error ? ": " : "",
                       error ? strerror(error) : "");
}

static bool is_root_of_any(const ct_event *event, const ct_event *others, size_t count) {
    for (size_t i = 0; event->kind == CT_EVENT_FAULT && i < count; i++)
        if (others[i].root == event->serial)
            return true;
    return false;
}

/* A program's other threads and processes can fill the timeline after what is to be judged. */
static bool is_landmark(const ct_event *event, uint32_t first_fault) {
    return event->kind == CT_EVENT_CHANGE || event->kind == CT_EVENT_END ||
           (first_fault && event->root == first_fault);
}

static void drop_middle(ct_observation *seen) {
    ct_event *events = seen->events.items;
    const ct_event *tail = events + seen->events.count - EVENTS_KEPT;
    const ct_event *first = ct_first_fault(seen);
    uint32_t first_fault = first ? first->serial : 0;
    size_t kept = EVENTS_KEPT;
    size_t landmarks = 0;
    for (const ct_event *event = events + kept; event < tail; event++)
        if (event->kind == CT_EVENT_READY || event->serial == first_fault ||
            is_root_of_any(event, tail, EVENTS_KEPT) ||
            (seen->is_program && is_landmark(event, first_fault) && landmarks++ < EVENTS_KEPT / 2))
            events[kept++] = *event;
    memmove(events + kept, tail, EVENTS_KEPT * sizeof *tail);
    seen->events.count = kept + EVENTS_KEPT;
}

bool ct_observation_add(ct_observation *seen, ct_event *event) {
    event->serial = ++seen->last_serial;
    if (event->kind == CT_EVENT_FAULT) {
        event->fault = event->serial;
        event->root = event->root ? event->root : event->serial;
    }
    if (seen->events.count == EVENT_LIMIT)
        drop_middle(seen);
    ct_event *slot = CT_PUSH(&seen->events);
    if (slot)
        *slot = *event;
    else
        ct_observation_fail(seen, "cannot record an event", ENOMEM);
    return slot != NULL;
}

const char *ct_observation_keep(ct_observation *seen, const char *string, size_t size) {
    char **slot = CT_PUSH(&seen->strings);
    if (slot)
        *slot = strndup(string, size);
    if (!slot || !*slot)
        ct_observation_fail(seen, "cannot record a name", ENOMEM);
    return slot ? *slot : NULL;
}
