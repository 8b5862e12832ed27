/* Which fault led to the end, when several threads and processes were in the midst of one. */
#include "observation/observation.h"

#include "inspect/signals.h"

bool ct_story_is_killed_by(const ct_observation *seen, const ct_story *story, int signo) {
    ct_end end = story->end.how ? story->end : seen->end;
    return end.how == CT_END_KILLED && end.value == signo;
}

static bool ended_the_process(const ct_observation *seen, const ct_story *story) {
    CT_EACH (fault, &story->faults)
        if (fault->outcome == CT_FATAL && !fault->handler.serial &&
            ct_story_is_killed_by(seen, story, fault->signo))
            return true;
    return story->exits;
}

/* A harmless fault may be under way on any thread when the end comes. It can even be what kills,
 * once the handler of the real crash has restored the default action. */
enum { HARMLESS, KILLED_BY_CHANCE, UNRECOVERED, KILLED, ENDED_BY_ITS_HANDLER };

static int suspicion(const ct_observation *seen, const ct_fault *cause) {
    const ct_story *story = cause->story;
    /* A second fault that was put in on another thread is not what began the crash. */
    if (cause->is_injected && story != seen->first_story)
        return KILLED_BY_CHANCE;
    bool is_familiar = story->is_familiar && cause == ct_story_root(story);
    if (!ended_the_process(seen, story))
        return is_familiar ? HARMLESS : UNRECOVERED;
    if (cause->handler.serial)
        return ENDED_BY_ITS_HANDLER;
    return is_familiar ? KILLED_BY_CHANCE : KILLED;
}

static bool is_likelier(const ct_observation *seen, const ct_fault *later,
                        const ct_fault *earlier) {
    if (later->story->process == earlier->story->process)
        return suspicion(seen, later) > suspicion(seen, earlier);
    /* A wrapper may pass on its child's death by sending itself the same signal. */
    return !(ct_is_sent(later->code) && ct_story_is_killed_by(seen, earlier->story, later->signo));
}

/* A signal that was laid to another thread's handler stands alone if that thread recovered. */
static const ct_fault *cause_of(const ct_fault *fault) {
    return ct_story_last(fault->story)->outcome == CT_FATAL ? ct_story_root(fault->story) : fault;
}

const ct_fault *ct_fatal_fault(const ct_observation *seen) {
    const ct_fault *chosen = NULL;
    CT_EACH_STORY (story, seen) {
        CT_EACH (fault, &story->faults) {
            if (fault->within || fault->outcome != CT_FATAL)
                continue;
            const ct_fault *cause = cause_of(fault);
            if (suspicion(seen, cause) != HARMLESS && (!chosen || is_likelier(seen, cause, chosen)))
                chosen = cause;
        }
    }
    return chosen;
}
