/* A first run counts the points, so that a body with too many costs little. A second is copied at
 * each. Those that no copy could stand for are then run afresh. */
#include "run/interrupt.h"

#include "base/clock.h"
#include "inspect/sanitizers/runtimes.h"
#include "inspect/signals.h"
#include "judge/clause_table.h"
#include "judge/points.h"
#include "observation/annotate.h"
#include "observe/interrupt/copy.h"
#include "observe/subscribers/subscribers.h"

/* The verdict is certain from the first failure, and the others only add lines to it. */
#define TIME_FOR_FAILURES (5 * CT_SECOND)

#define NOT_REPEATABLE                                                                             \
    "a copy of the child would not be faithful, and the body does not run the same way each time"

typedef struct {
    const ct_trial *trial;
    ct_span span;
    ct_points points;
    ct_trial_result listing; /* the run with no signal that listed them */
    ct_end first_end;        /* of the first such run */
    ct_copier copier;
    ct_trial_result worst;
    size_t worst_point;
    size_t failures;
    int64_t time_in_failures;
    size_t missed; /* a point that a fresh run did not reach, or 0 */
    bool is_delivered;
} series;

static ct_trial stepped(const ct_trial *model, ct_stepping *stepping) {
    ct_trial trial = *model;
    trial.plan.needs_tracer = true;
    trial.subscribers[0] = ct_stepper(stepping);
    trial.subscribers[1] = ct_deadlock_prover_from(&stepping->is_sent);
    return trial;
}

static void clear(ct_trial_result *result) {
    ct_trial_result_free(result);
    *result = (ct_trial_result){0};
}

static bool has_seen_enough(const series *self) {
    return self->time_in_failures > TIME_FOR_FAILURES || self->worst.judgement.verdict == CT_ERRED;
}

static int gravity(ct_ruling verdict) {
    static const int order[] = {[CT_PASSED] = 1, [CT_SKIPPED] = 2, [CT_ERRED] = 3, [CT_FAILED] = 4};
    return order[verdict];
}

static void settle(series *self, ct_point *point, const ct_stepping *stepping,
                   ct_trial_result *result, int64_t start) {
    size_t number = (size_t)(point - self->points.items) + 1;
    int excess = gravity(result->judgement.verdict) - gravity(self->worst.judgement.verdict);
    point->is_settled = true;
    point->has_failed = result->judgement.verdict == CT_FAILED;
    self->failures += point->has_failed;
    self->time_in_failures += point->has_failed ? ct_now() - start : 0;
    self->is_delivered |= stepping->is_delivered;
    if (excess <= 0)
        return;
    ct_trial_result_free(&self->worst);
    self->worst = *result;
    self->worst_point = number;
    *result = (ct_trial_result){0};
}

static bool observe_copy(const ct_trial *trial, ct_plan *plan, ct_subscribers *subscribers,
                         ct_observation *seen) {
    ct_observe_copy((ct_copier *)trial->argument, plan, subscribers, seen);
    return false;
}

static void try_in_a_copy(ct_stepping *original, ct_stop *stop, ct_point *point) {
    static const ct_subject_type copy = {.observe = observe_copy};
    series *self = original->context;
    if (has_seen_enough(self) || !ct_copier_prepare(&self->copier, stop))
        return;
    int64_t start = ct_now();
    ct_stepping stepping = {.span = self->span};
    ct_trial trial = stepped(self->trial, &stepping);
    trial.type = &copy;
    trial.argument = &self->copier;
    trial.subscribers[0] = (ct_subscriber){0};
    trial.is_brief = true;
    self->copier.stepping = &stepping;
    ct_trial_result result = {0};
    ct_trial_run(&trial, &result);
    self->copier.stepping = NULL;
    if (!self->copier.is_abandoned)
        settle(self, point, &stepping, &result, start);
    ct_trial_result_free(&result);
}

/* From here on, those that run a trial return true in its child. */
static bool try_afresh(series *self, ct_point *point) {
    int64_t start = ct_now();
    ct_stepping stepping = {self->span, .target = (size_t)(point - self->points.items) + 1,
                            .known = &self->points};
    ct_trial trial = stepped(self->trial, &stepping);
    trial.is_brief = true;
    ct_trial_result result = {0};
    if (ct_trial_run(&trial, &result))
        return true;
    if (stepping.is_sent || result.seen.error[0])
        settle(self, point, &stepping, &result, start);
    else
        self->missed = self->missed ?: stepping.target;
    self->time_in_failures +=
        !stepping.is_sent && result.seen.end.how == CT_END_TIMEOUT ? TIME_FOR_FAILURES + 1 : 0;
    ct_trial_result_free(&result);
    return false;
}

/* The claims need not hold here, where there is no signal. */
static bool list_points(series *self, ct_stepping *stepping) {
    ct_trial trial = stepped(self->trial, stepping);
    trial.subscribers[1] = (ct_subscriber){0};
    trial.is_brief = true;
    trial.claims = (ct_claims){.judge = ct_judge_nothing_more};
    clear(&self->listing);
    self->points.count = 0;
    return ct_trial_run(&trial, &self->listing);
}

static bool ends_as_at_first(const series *self, const ct_observation *seen) {
    return seen->end.how == self->first_end.how && seen->end.value == self->first_end.value;
}

/* Returns whether the listing has decided the result. */
static bool judge_listing(series *self, const ct_stepping *stepping, ct_trial_result *result) {
    const ct_observation *seen = &self->listing.seen;
    ct_name signal = ct_signal_name(self->span.signo);
    if (seen->error[0] || !seen->ready || self->listing.judgement.verdict == CT_ERRED) {
        *result = self->listing;
        self->listing = (ct_trial_result){0};
    } else if (stepping->is_over_limit) {
        ct_decide(&result->judgement, CT_SKIPPED,
                  "there are more points than the limit of %zu: interrupt less code",
                  self->span.limit);
    } else if (self->points.count == 0) {
        ct_decide(&result->judgement, CT_SKIPPED,
                  self->span.is_install ? "the install function's thread sets no action for %s"
                                        : "the body has no instruction to put %s before",
                  signal.text);
    } else if (!stepping->is_heeded) {
        ct_decide(&result->judgement, CT_SKIPPED, "the child ignores %s", signal.text);
    } else if (!ends_as_at_first(self, seen)) {
        ct_decide(&result->judgement, CT_SKIPPED, "the body does not end the same way each time");
    }
    return result->judgement.verdict != CT_UNDECIDED;
}

static void report_failures(series *self, ct_judgement *judgement) {
    ct_text first = judgement->reason;
    ct_name signal = ct_signal_name(self->span.signo);
    judgement->reason = (ct_text){0};
    for (ct_point *each = self->points.items + 1; each < self->points.items + self->points.count;
         each++)
        if (each->is_like_last && each[-1].has_failed)
            self->failures += each->has_failed = true;
    ct_text_add(&judgement->reason, "%s goes wrong at %s%zu of %zu points: ", signal.text,
                has_seen_enough(self) ? "no fewer than " : "", self->failures, self->points.count);
    ct_describe_failed_points(&judgement->reason, &self->listing.seen, &self->points);
    ct_text_add(&judgement->reason, ". At point %zu, %s", self->worst_point,
                ct_text_string(&first));
    /* In C, "signal 40" is 40. */
    if (!self->span.is_install)
        ct_text_add(&judgement->reason, ". To replay it, give ct_interrupt_at(%s, %zu)",
                    signal.text + strspn(signal.text, "signal "), self->worst_point);
    ct_text_free(&first);
}

static void conclude(series *self, size_t left_to_run, ct_trial_result *result) {
    ct_judgement *judgement = &result->judgement;
    ct_name signal = ct_signal_name(self->span.signo);
    *result = self->worst;
    self->worst = (ct_trial_result){0};
    if (self->failures)
        report_failures(self, judgement);
    else if (gravity(judgement->verdict) > gravity(CT_PASSED))
        ct_text_add(&judgement->reason, " (with %s at point %zu)", signal.text, self->worst_point);
    else if (left_to_run > CT_AFRESH_LIMIT)
        ct_decide(judgement, CT_SKIPPED,
                  "a copy of the child would not be faithful at %zu points, because of a thread, a "
                  "fault, a timer, a descriptor or shared memory; the limit on fresh runs is %d",
                  left_to_run, CT_AFRESH_LIMIT);
    else if (self->missed)
        ct_decide(judgement, CT_SKIPPED, NOT_REPEATABLE ": a fresh run did not reach point %zu",
                  self->missed);
    else if (!self->is_delivered && !self->span.is_install)
        ct_decide(judgement, CT_SKIPPED, "%s was never delivered: it is blocked throughout",
                  signal.text);
    else
        ct_decide(judgement, CT_PASSED, "the claims held with %s at each of %zu points",
                  signal.text, self->points.count);
}

/* Runs may have used up something outside the child, such as a pipe's contents. */
static bool rule_out_wear(series *self, ct_trial_result *result) {
    ct_trial trial = *self->trial;
    trial.plan.needs_tracer = trial.is_brief = true;
    trial.claims = (ct_claims){.judge = ct_judge_nothing_more};
    ct_trial_result calm = {0};
    if (ct_trial_run(&trial, &calm))
        return true;
    if (!ends_as_at_first(self, &calm.seen))
        ct_decide(&result->judgement, CT_SKIPPED, NOT_REPEATABLE ", even with no signal");
    ct_trial_result_free(&calm);
    return false;
}

/* Points are tried without names and backtraces, so the one to be shown is run again with them. */
static bool elaborate(series *self) {
    ct_stepping stepping = {self->span, .target = self->worst_point, .known = &self->points};
    const ct_trial trial = stepped(self->trial, &stepping);
    ct_trial_result again = {0};
    bool is_slow = self->worst.seen.end.how == CT_END_TIMEOUT && !self->worst.seen.is_deadlocked;
    if (!is_slow && ct_trial_run(&trial, &again))
        return true;
    if (stepping.is_sent && again.judgement.verdict == CT_FAILED) {
        ct_trial_result_free(&self->worst);
        self->worst = again;
        return false;
    }
    ct_trial_result_free(&again);
    ct_annotate_instructions(&self->worst.seen);
    ct_annotate_places(&self->worst.seen);
    ct_judge_case(&self->trial->claims, &self->worst.seen, &self->worst.judgement);
    return false;
}

/* An install has few points that matter, and ct_after has state that a copy would lack. */
static bool may_copy(const series *self) {
    return !self->span.is_install && !ct_clauses_find(self->trial->claims.clauses, CT_CLAUSE_AFTER);
}

static bool run_series(series *self, ct_trial_result *result) {
    ct_stepping stepping = {self->span, .list = &self->points};
    if (list_points(self, &stepping))
        return true;
    self->first_end = self->listing.seen.end;
    if (judge_listing(self, &stepping, result))
        return false;
    if (may_copy(self)) {
        stepping = (ct_stepping){self->span, .list = &self->points, .visit = try_in_a_copy,
                                 .context = self, .last_pc = stepping.last_pc};
        if (list_points(self, &stepping))
            return true;
        if (!self->failures && judge_listing(self, &stepping, result))
            return false;
    }
    size_t failed_copies = self->failures;
    size_t left = 0;
    CT_EACH (point, &self->points)
        left += !point->is_settled;
    CT_EACH (point, &self->points)
        if (!point->is_settled && left <= CT_AFRESH_LIMIT && !has_seen_enough(self) &&
            try_afresh(self, point))
            return true;
    if (self->failures && !failed_copies && rule_out_wear(self, result))
        return true;
    if (result->judgement.verdict != CT_UNDECIDED)
        return false;
    if (self->failures && elaborate(self))
        return true;
    conclude(self, left, result);
    return false;
}

static bool is_refused(ct_trial_result *result) {
    if (ct_linked_runtimes()->tools & CT_TOOL_TSAN)
        ct_decide(&result->judgement, CT_SKIPPED,
                  "ThreadSanitizer holds a signal back until a point of its own choosing");
    return result->judgement.verdict != CT_UNDECIDED;
}

bool ct_interrupt_everywhere(const ct_trial *trial, ct_span span, ct_trial_result *result) {
    series self = {.trial = trial, .span = span};
    bool is_child = !is_refused(result) && run_series(&self, result);
    free(self.points.items);
    ct_trial_result_free(&self.listing);
    ct_trial_result_free(&self.worst);
    return is_child;
}

bool ct_interrupt_once(const ct_trial *trial, ct_span span, size_t point, ct_trial_result *result) {
    ct_stepping stepping = {span, .target = point};
    const ct_trial once = stepped(trial, &stepping);
    if (is_refused(result))
        return false;
    if (ct_trial_run(&once, result))
        return true;
    if (!stepping.is_sent && result->seen.ready && result->judgement.verdict != CT_ERRED)
        ct_decide(&result->judgement, CT_SKIPPED, "the body did not reach point %zu", point);
    return false;
}
