#include "observation/observation.h"

#include <errno.h>
#include <stdio.h>

void ct_story_free(ct_story *story) {
    free(story->faults.items);
    free(story->calls.items);
    free(story);
}

void ct_observation_free(ct_observation *seen) {
    for (ct_story *story = seen->stories, *next; story; story = next) {
        next = story->next;
        ct_story_free(story);
    }
    CT_EACH (map, &seen->maps)
        ct_text_free(map);
    CT_EACH (string, &seen->strings)
        free(*string);
    free(seen->chained.items);
    free(seen->events.items);
    free(seen->backtraces.items);
    free(seen->findings.items);
    free(seen->maps.items);
    free(seen->strings.items);
    ct_text_free(&seen->finding_callers);
    ct_output_free(&seen->out);
    ct_output_free(&seen->err);
    *seen = (ct_observation){0};
}

void ct_observation_fail(ct_observation *seen, const char *what, int error) {
    if (!seen->error[0])
        (void)snprintf(seen->error, sizeof seen->error, "%s%s%s", what, error ? ": " : "",
                       error ? strerror(error) : "");
}

void ct_observation_add(ct_observation *seen, ct_event *event) {
    event->serial = ++seen->last_serial;
    ct_event *slot = CT_PUSH(&seen->events);
    if (slot)
        *slot = *event;
    else
        ct_observation_fail(seen, "cannot record an event", ENOMEM);
}

const char *ct_observation_keep(ct_observation *seen, const char *string, size_t size) {
    char **slot = CT_PUSH(&seen->strings);
    if (slot)
        *slot = strndup(string, size);
    if (!slot || !*slot)
        ct_observation_fail(seen, "cannot record a name", ENOMEM);
    return slot ? *slot : NULL;
}

const ct_fault *ct_first_fault(const ct_observation *seen) {
    return seen->first_story ? ct_story_root(seen->first_story) : NULL;
}

const ct_fault *ct_latest_fault(const ct_observation *seen) {
    const ct_fault *latest = NULL;
    for (const ct_story *story = seen->stories; story; story = story->next)
        CT_EACH (fault, &story->faults)
            latest = latest && latest->serial > fault->serial ? latest : fault;
    return latest;
}

const ct_event *ct_event_next(const ct_observation *seen, const ct_event *previous,
                              ct_event_kind kind) {
    size_t start = previous ? (size_t)(previous - seen->events.items) + 1 : 0;
    for (size_t i = start; i < seen->events.count; i++)
        if (seen->events.items[i].kind == kind)
            return &seen->events.items[i];
    return NULL;
}
