/* chain-leaves: the planted handler never returns. The parent does to its thread what siglongjmp
 * would, and has it fault again; or sends it into abort. The first fault is the calm one. */
#include "checks/signals/hostile.h"

#include "observe/tracer/control.h"
#include "observe/tracer/detour.h"
#include "run/steering.h"

typedef struct {
    ct_detour at_fault;
    uintptr_t entry_sp;
} jump;

static bool is_first_call(ct_hostile *hostile, const ct_event *event) {
    bool is_first = event->kind == CT_EVENT_CHAINED && event->thread == hostile->scribe.thread &&
                    !hostile->runs.took_place;
    hostile->runs.took_place |= is_first;
    return is_first;
}

/* ASan's siglongjmp calls this, or the frames that it abandons would stay poisoned. */
static bool unpoison_stacks(const ct_hostile *hostile, ct_stop *stop) {
    uintptr_t function = ct_subject_lookup(hostile->trial.type, stop, "__asan_handle_no_return");
    return !function || ct_subject_call(stop, function, 0, NULL);
}

static void jump_out(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    ct_hostile *hostile = self->context;
    jump *state = self->state;
    if (ct_is_first_faults(stop, event, CT_EVENT_FAULT)) {
        hostile->runs.took_place = false;
        state->at_fault = ct_detour_begin(stop);
    } else if (is_first_call(hostile, event) && unpoison_stacks(hostile, stop)) {
        hostile->runs.calm = hostile->runs.hostile;
        hostile->runs.hostile.size = 0;
        state->entry_sp = ct_enter_crasher(hostile, stop, &state->at_fault.registers);
        ct_ptrace_set_mask(event->thread, state->at_fault.mask);
    } else if (event->kind == CT_EVENT_LEFT && state->entry_sp) {
        stop->thread->diverted_from = 0; /* the jump was ours, and so is what follows it */
    }
}

static void end_if_swallowed(const ct_subscriber *self, ct_stop *stop) {
    if (ct_is_back_from_crasher(stop, ((const jump *)self->state)->entry_sp))
        ct_session_end(stop->session, (ct_end){CT_END_RETURNED, 0});
}

static void call_abort(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    static const char *const names[] = {"abort", NULL};
    ct_hostile *hostile = self->context;
    uintptr_t *function = self->state;
    if (event->kind == CT_EVENT_READY)
        ct_subject_find(hostile->trial.type, stop, names, function);
    else if (is_first_call(hostile, event))
        ct_detour_enter(stop, &(ct_detour){.registers = stop->registers}, *function, 0,
                        (const uint64_t[6]){0});
}

static bool after_second_call(const ct_observation *seen, const ct_event *event) {
    return ct_is_moved_resume(event) || seen->chained.count > 1;
}

void ct_check_chain_leaves(ct_trial trial, ct_outcome *outcome) {
    ct_hostile hostile;
    trial.needs |= CT_NEEDS_BARE_SIGNALS;
    trial.until = after_second_call;
    ct_hostile_open(&hostile, trial, CT_CAUSE_CHAIN_LEAVES);
    hostile.trial.subscribers[1] =
        (ct_subscriber){&hostile, sizeof(jump), .on_stop = end_if_swallowed, .on_event = jump_out};
    ct_try_until_unclaimed(hostile.trial, &hostile.calm.crasher, outcome);
    if (outcome->judgement.verdict == CT_FAILED && hostile.runs.took_place)
        ct_name_situation(&outcome->judgement, "after the previous handler left by siglongjmp");
    if (outcome->judgement.verdict != CT_PASSED)
        return;
    hostile.trial = ct_trial_of(hostile.trial, hostile.calm.crasher);
    hostile.trial.until = NULL;
    hostile.trial.plan.stop_at_ready = true;
    hostile.trial.claims.judge = ct_judge_chain_aborts;
    hostile.calm.is_confirmed = true; /* no text is compared */
    ct_hostile_try(&hostile,
                   (ct_subscriber){.state_size = sizeof(uintptr_t), .on_event = call_abort},
                   "after the previous handler called abort", outcome);
}
