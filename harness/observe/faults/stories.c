#include "observe/faults/stories.h"

#include <errno.h>

/* How many of the first and of the latest are kept, though they were recovered from. */
enum { STORIES_AT_EACH_END = 16, FAULTS_AT_EACH_END = 16 };

/* A thread that begins a new story has got past its last. Only among other threads can a fault be
 * under way by chance when the end comes. */
static bool is_familiar(const ct_stop *stop, uintptr_t pc) {
    ct_session *session = stop->session;
    const ct_story *previous = stop->thread->latest.story;
    uintptr_t harmless = previous ? ct_story_root(previous)->at.pc : 0;
    if (harmless)
        session->harmless_pcs[harmless % CT_COUNT(session->harmless_pcs)] = harmless;
    return pc && session->harmless_pcs[pc % CT_COUNT(session->harmless_pcs)] == pc &&
           (session->threads.count > 1 || stop->thread->id != session->child);
}

static bool is_needed(const ct_session *session, const ct_story *story) {
    CT_EACH (fault, &story->faults)
        if ((fault->outcome == CT_FATAL && !fault->within) || ct_fault_ended_wild(fault))
            return true;
    CT_EACH_THREAD (thread, &session->threads)
        if (thread->latest.story == story || thread->left.story == story ||
            (thread->handlers.count && thread->handlers.items[0].story == story))
            return true;
    return story->is_kept;
}

/* Returns the link at the end of the list. */
static ct_story **drop_old_stories(ct_session *session) {
    ct_story **link = &session->seen->stories;
    while (*link) {
        ct_story *story = *link;
        if (session->seen->story_count - story->number < STORIES_AT_EACH_END ||
            is_needed(session, story)) {
            link = &story->next;
        } else {
            *link = story->next;
            ct_story_free(story);
        }
    }
    return link;
}

ct_story *ct_stories_begin(const ct_stop *stop, ct_story model, uintptr_t pc) {
    ct_session *session = stop->session;
    ct_observation *seen = session->seen;
    ct_story *story = malloc(sizeof *story);
    ct_fault *root = malloc(sizeof *root);
    if (!story || !root) {
        free(story);
        free(root);
        ct_session_fail(session, "cannot record a fault", ENOMEM);
        return NULL;
    }
    *story = model;
    story->faults.items = root;
    story->faults.capacity = 1;
    story->number = ++seen->story_count;
    story->is_familiar = !model.is_provoked && is_familiar(stop, pc);
    *drop_old_stories(session) = story;
    if (!seen->first_story && seen->ready && !seen->ignores_faults &&
        (model.is_provoked || !session->plan->runs_crashers))
        seen->first_story = story;
    story->is_kept =
        seen->first_story && story->number - seen->first_story->number < STORIES_AT_EACH_END;
    return story;
}

static void drop_a_recovered_fault(ct_story *story) {
    ct_fault *end = story->faults.items + story->faults.count;
    for (ct_fault *fault = story->faults.items + FAULTS_AT_EACH_END;
         fault + FAULTS_AT_EACH_END < end; fault++) {
        if (fault->outcome != CT_FATAL && !ct_fault_ended_wild(fault)) {
            memmove(fault, fault + 1, (size_t)(end - fault - 1) * sizeof *fault);
            story->faults.count--;
            return;
        }
    }
}

ct_fault *ct_stories_add_fault(ct_session *session, ct_story *story, ct_fault fault) {
    if (story->faults.count > 2 * (size_t)FAULTS_AT_EACH_END)
        drop_a_recovered_fault(story);
    ct_fault *added = CT_PUSH(&story->faults);
    if (!added) {
        ct_session_fail(session, "cannot record a fault", ENOMEM);
        return NULL;
    }
    *added = fault;
    added->story = story;
    added->serial = ++session->seen->last_serial;
    return added;
}
