/* Made-up observations, for the judge. */
#ifndef CT_TESTS_JUDGE_SCENE_H
#define CT_TESTS_JUDGE_SCENE_H

#include "judge/verdict.h"

/* Adds a story of these faults, up to the first with no signal, and gives them their serials. In
 * the models, any `within` means the story's first fault, and any handler's serial that one ran. */
static inline void add_story(ct_observation *seen, ct_story model, const ct_fault *faults,
                             size_t most) {
    if (!faults->signo)
        return;
    ct_story **link = &seen->stories;
    while (*link)
        link = &(*link)->next;
    ct_story *story = *link = malloc(sizeof *story);
    *story = model;
    seen->first_story = seen->first_story ? seen->first_story : story;
    for (size_t i = 0; i < most && faults[i].signo; i++) {
        ct_fault *fault = CT_PUSH(&story->faults);
        *fault = faults[i];
        fault->story = story;
        fault->serial = ++seen->last_serial;
        fault->within = fault->within ? ct_story_root(story)->serial : 0;
        fault->handler.serial = fault->handler.serial ? ++seen->last_serial : 0;
    }
}

#endif
