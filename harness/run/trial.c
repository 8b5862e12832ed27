#include "run/trial.h"

#include "judge/clause_table.h"
#include "judge/rules.h"
#include "observation/annotate.h"
#include "observe/places.h"
#include "observe/tracer/control.h"
#include "run/clause_watch.h"

/* What the standing rules will want to show. */
static bool deserves_backtrace(const ct_stop *stop, const ct_event *event) {
    const ct_fault *fault = event->fault;
    if (event->kind != CT_EVENT_FAULT || !fault->is_by_processor ||
        !(fault->within || fault->story->is_aftermath))
        return event->kind == CT_EVENT_STUCK;
    return ct_fault_is_bad_jump(fault) || ct_fault_is_stack_overflow(fault) ||
           ct_stop_signal_is_fatal(stop, fault->signo);
}

/* After a wild resume only garbage would run, and with no handler there is nothing to see. */
static void supervise(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    const ct_trial *trial = self->context;
    const ct_observation *seen = stop->session->seen;
    if (!trial->is_brief && deserves_backtrace(stop, event))
        ct_stop_take_backtrace(stop);
    if (seen->first_story && ((event->fault && ct_fault_ended_wild(event->fault)) ||
                              (trial->claims.handled_signal && !seen->facts.has_handler) ||
                              (trial->until && trial->until(seen, event))))
        ct_session_end(stop->session, (ct_end){CT_END_FINISHED, 0});
}

static bool observe(const ct_trial *trial, ct_observation *seen) {
    ct_plan plan = trial->plan;
    ct_subscribers subscribers = {0};
    for (size_t i = 0; i < CT_COUNT(trial->subscribers); i++)
        ct_subscribe(&subscribers, trial->subscribers[i]);
    ct_clause_watch clause_watch;
    ct_clause_watch_open(&clause_watch, &trial->claims, trial->names_places, &plan, &subscribers);
    ct_subscribe(&subscribers, (ct_subscriber){.context = (void *)trial, .on_event = supervise});
    if (trial->type->observe(trial, &plan, &subscribers, seen))
        return true;
    ct_clause_watch_close(&clause_watch);
    return false;
}

/* Each step loads a library, so a first verdict gets only those that it needs. */
static void annotate_for_verdict(const ct_claims *claims, ct_observation *seen) {
    unsigned traits = ct_clauses_traits(claims->clauses);
    bool needs_instructions = claims->promised || claims->handled_signal ||
                              (traits & CT_NEEDS_INSTRUCTION) ||
                              (seen->unseen & CT_UNSEEN_EXACT_PC);
    const char *error = needs_instructions ? ct_annotate_instructions(seen) : NULL;
    if (!error && (traits & CT_NEEDS_PLACES))
        error = ct_annotate_places(seen);
    if (error)
        ct_observation_fail(seen, error, 0);
}

static bool deserves_names(const ct_trial *trial, const ct_trial_result *result) {
    ct_ruling verdict = result->judgement.verdict;
    const ct_fault *fault = trial->claims.promised ? ct_first_fault(&result->seen) : NULL;
    return verdict == CT_FAILED || verdict == CT_ERRED || trial->names_places ||
           (fault && verdict == CT_PASSED &&
            (ct_first_own_fault(&result->seen) ||
             (fault->outcome == CT_REDIRECT && !trial->claims.handled_signal)));
}

static bool is_plain(const ct_trial *trial) {
    const struct sigaction *previous = trial->previous;
    return trial->shared && trial->crasher && trial->crasher->crash && !trial->set_up &&
           !trial->body && !trial->needs && !trial->installs_twice && !trial->plan.stop_at_ready &&
           !trial->subscribers[0].on_event && !trial->claims.clauses.count &&
           (!previous || (previous->sa_handler == SIG_DFL && !previous->sa_flags));
}

static ct_shared_run *find_shared(const ct_trial *trial) {
    if (is_plain(trial))
        CT_EACH (run, trial->shared)
            if (run->crasher == trial->crasher)
                return run;
    return NULL;
}

/* Trials differ in what they do once the subject goes on, and in whether SIG_DFL is planted. */
static ct_shared_run *share(const ct_trial *trial, const ct_observation *seen) {
    if (!is_plain(trial) || !seen->first_story || seen->error[0] || seen->facts.survived ||
        seen->began_ignoring || seen->end.how == CT_END_FINISHED ||
        seen->end.how == CT_END_RETURNED)
        return NULL;
    CT_EACH_STORY (story, seen)
        CT_EACH (fault, &story->faults)
            if (story->is_provoked && !fault->within && ct_fault_was_moved(fault))
                return NULL;
    return CT_PUSH(trial->shared);
}

static const char *obstacle_to(const ct_trial *trial) {
    const ct_clause *then = ct_clauses_find(trial->claims.clauses, CT_CLAUSE_THEN);
    return ct_crasher_obstacle(trial->crasher)
               ?: ct_crasher_obstacle(then ? ct_crasher_find(ct_clause_string(then)) : NULL)
                      ?: trial->type->obstacle ? trial->type->obstacle(trial) : NULL;
}

bool ct_trial_run(const ct_trial *trial, ct_trial_result *result) {
    const char *obstacle = obstacle_to(trial);
    if (obstacle) {
        ct_decide(&result->judgement, CT_SKIPPED, "%s", obstacle);
        return false;
    }
    ct_shared_run *shared = find_shared(trial);
    if (shared)
        result->seen = shared->seen;
    else if (observe(trial, &result->seen))
        return true;
    annotate_for_verdict(&trial->claims, &result->seen);
    ct_judge_case(&trial->claims, &result->seen, &result->judgement);
    if (!trial->is_brief && deserves_names(trial, result)) {
        ct_annotate_instructions(&result->seen);
        ct_annotate_places(&result->seen);
        ct_judge_case(&trial->claims, &result->seen, &result->judgement);
    }
    shared = shared ?: share(trial, &result->seen);
    if (shared)
        *shared = (ct_shared_run){trial->crasher, result->seen};
    result->is_shared = shared != NULL;
    return false;
}

void ct_trial_result_free(ct_trial_result *result) {
    ct_text_free(&result->judgement.reason);
    if (!result->is_shared)
        ct_observation_free(&result->seen);
}
