#include "checks/signals/sweep.h"

#include "base/lazy.h"
#include "checks/signals/encodings.h"
#include "inspect/signals.h"
#include "observe/faults/faults.h"
#include "observe/tracer/affinity.h"
#include "observe/tracer/control.h"
#include "run/steering.h"

/* Once one instruction has hung the case cannot pass, and others need not be given as long. */
enum { TIMEOUT_AFTER_A_HANG_MS = 100, PROGRESS_EVERY = 32 };

typedef struct {
    ct_sweep *sweep;
    ct_arena arena;
    int timeout_ms;
    /* About the current child: */
    ct_registers at_ready;
    size_t first;      /* the instruction that it began with */
    uint32_t fault;    /* the serial of the current instruction's fault, once that has come */
    bool is_let_go;    /* it is left to take its course */
    bool has_leftover; /* another signal came first, and is being left to take its course */
} runner;

static bool is_done(const ct_sweep *sweep) {
    return sweep->tried == sweep->count || (sweep->tried >= sweep->common && sweep->moved == 0);
}

/* After the last instruction the first runs again, only to show that the child has lived on. */
static size_t current(const ct_sweep *sweep) {
    return is_done(sweep) ? 0 : sweep->tried;
}

static void launch(runner *run, ct_stop *stop) {
    ct_sweep *sweep = run->sweep;
    ct_registers registers = run->at_ready;
    ct_arena_clear_registers(&registers);
    ct_stop_reveal_registers(stop);
    if (sweep->prepare)
        sweep->prepare(sweep, &registers, stop);
    ct_arena_aim(&run->arena, sweep->encodings, current(sweep), &registers);
    ct_stop_set_registers(stop, &registers);
    ct_session_set_timeout(stop->session, run->timeout_ms);
    run->fault = 0;
    run->has_leftover = false;
}

static void note_fate(runner *run, size_t index, ct_swept_fate fate) {
    run->sweep->results[index].fate = fate;
    if (fate == CT_SWEPT_HUNG && run->timeout_ms > TIMEOUT_AFTER_A_HANG_MS)
        run->timeout_ms = TIMEOUT_AFTER_A_HANG_MS;
}

static void finish(const ct_stop *stop) {
    ct_session_end(stop->session, (ct_end){CT_END_FINISHED, 0});
}

static void settle(runner *run, ct_swept_fate fate, intptr_t advance, bool is_step) {
    ct_sweep *sweep = run->sweep;
    note_fate(run, sweep->tried, fate);
    sweep->results[sweep->tried].advance = advance;
    sweep->tried++;
    sweep->moved += is_step;
    const ct_settings *settings = sweep->trial.argument;
    if (settings->progress && (sweep->tried % PROGRESS_EVERY == 0 || fate != CT_SWEPT_RESUMED))
        settings->progress(settings->progress_context, sweep->tried, sweep->count);
}

static bool is_the_one(const ct_sweep *sweep, const ct_fault *fault, uintptr_t code) {
    const ct_crasher *model = ct_encodings_model(sweep->trial.signo);
    return fault->signo == model->signo && fault->code == model->code && fault->at.pc == code &&
           fault->address == code;
}

/* A signal that the handler of the instruction before left pending. Nothing else raises that
 * signal. */
static bool is_leftover(const runner *run, const ct_fault *fault) {
    return run->sweep->tried != run->first &&
           (ct_is_sent(fault->code) || fault->signo == run->sweep->trial.signo);
}

static void on_fault(runner *run, const ct_event *event, ct_stop *stop) {
    const ct_fault *fault = event->fault;
    ct_sweep *sweep = run->sweep;
    if (!is_the_one(sweep, fault, ct_arena_code(&run->arena, current(sweep)))) {
        run->has_leftover |= is_leftover(run, fault);
        if (!run->has_leftover)
            finish(stop);
    } else if (is_done(sweep)) {
        finish(stop);
    } else {
        run->fault = fault->serial;
        if (sweep->inspect)
            sweep->inspect(sweep, event, stop);
    }
}

/* A redirect is no step over the instruction, and a resume with no code is left to the standing
 * rules.
 */
static void on_resume(runner *run, const ct_event *resumed, ct_stop *stop) {
    ct_sweep *sweep = run->sweep;
    ct_fault_outcome outcome = resumed->fault->outcome;
    bool is_step = outcome == CT_NEXT || outcome == CT_MISCOUNTED;
    if (sweep->inspect && outcome != CT_REDIRECT && !sweep->changes.text.size) {
        sweep->changes.culprit = sweep->tried;
        ct_stop_reveal_registers(stop);
        sweep->inspect(sweep, resumed, stop);
    }
    settle(run, CT_SWEPT_RESUMED,
           (intptr_t)(resumed->at.pc - ct_arena_code(&run->arena, sweep->tried)), is_step);
    /* A handler that retries, as to die by the default action, shows by itself where that leads. */
    if (outcome == CT_RETRY && !sweep->moved) {
        run->is_let_go = true;
        return;
    }
    ct_faults_take_back(stop->thread);
    launch(run, stop);
}

static void decode_all(ct_sweep *sweep, ct_session *session) {
    for (size_t i = 0; i < sweep->count && !session->over; i++) {
        size_t size = 0;
        const uint8_t *bytes = ct_encodings_bytes(sweep->encodings, i, &size);
        ct_instruction_decode(bytes, CT_INSTRUCTION_MAX, &sweep->results[i].instruction);
        if (sweep->results[i].instruction.length != size)
            ct_session_fail(session, "the decoder disagrees on the length of an encoding", 0);
    }
}

static void on_ready(runner *run, ct_stop *stop) {
    ct_sweep *sweep = run->sweep;
    uintptr_t before = run->arena.start;
    if (!ct_stop_check(stop, ct_arena_map(&run->arena, stop, sweep->encodings, sweep->count),
                       "cannot map code for the " CT_STEPPED_OVER))
        return;
    if (run->arena.start != before)
        decode_all(sweep, stop->session);
    run->at_ready = stop->registers;
    launch(run, stop);
}

static void drive(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    runner *run = self->context;
    if (event->kind == CT_EVENT_READY) {
        on_ready(run, stop);
    } else if (run->is_let_go || !event->fault || !event->fault->story->is_provoked) {
        return;
    } else if (event->kind == CT_EVENT_FAULT && !run->fault) {
        on_fault(run, event, stop);
    } else if (event->kind == CT_EVENT_RESUMED && event->fault->serial == run->fault) {
        on_resume(run, event, stop);
    }
}

static void judge_child(const ct_evidence *evidence, ct_judgement *judgement) {
    const runner *run = evidence->measured;
    const ct_sweep *sweep = run->sweep;
    bool has_faulted = run->fault || sweep->tried != run->first || is_done(sweep);
    ct_judge_swept_child(has_faulted ? NULL : &sweep->results[sweep->tried].instruction, judgement);
}

/* An end between two instructions is the doing of the one before. A child that ends on a later
 * instruction may have lost its handler to an earlier one, so that instruction is tried again in a
 * new child. */
static void blame_the_end(runner *run, ct_ending ending) {
    if (ending == CT_END_FINISHED || run->is_let_go)
        return;
    ct_swept_fate fate = ending == CT_END_TIMEOUT ? CT_SWEPT_HUNG : CT_SWEPT_ENDED;
    bool is_first = run->sweep->tried == run->first;
    if (!run->fault && !is_first)
        note_fate(run, run->sweep->tried - 1, fate);
    else if (run->fault && (is_first || fate == CT_SWEPT_HUNG))
        settle(run, fate, 0, false);
}

/* It goes on past a child that breaks a standing rule, to learn which instructions do that, unless
 * no instruction has been stepped over yet. The outcome keeps the first such failure. */
static bool run_children(runner *run, ct_outcome *outcome) {
    ct_sweep *sweep = run->sweep;
    ct_crasher stimulus = {CT_STEPPED_OVER, .signo = sweep->trial.signo};
    ct_trial trial = ct_trial_steered(sweep->trial, &stimulus);
    trial.previous = NULL;
    trial.until = NULL;
    trial.subscribers[0] = (ct_subscriber){.context = run, .on_event = drive};
    trial.claims.judge = judge_child;
    trial.claims.measured = run;
    while (!is_done(sweep)) {
        run->first = sweep->tried;
        run->fault = 0;
        run->is_let_go = false;
        ct_trial_result result = {0};
        ct_trial_run(&trial, &result);
        ct_ruling verdict = result.judgement.verdict;
        bool goes_on = verdict == CT_PASSED ||
                       (verdict == CT_FAILED && sweep->moved && !result.seen.findings.count);
        blame_the_end(run, result.seen.end.how);
        /* Names cost more than the run, and only the first failure is shown. */
        if (outcome->judgement.verdict == CT_FAILED && goes_on)
            ct_trial_result_free(&result);
        else
            ct_outcome_take(outcome, &result, trial.names_places);
        if (!goes_on || (verdict == CT_FAILED && sweep->tried == run->first))
            return false;
    }
    return true;
}

static bool run_sweep(ct_sweep *sweep, ct_outcome *outcome) {
    runner run = {.sweep = sweep, .timeout_ms = sweep->trial.plan.timeout_ms};
    if (!ct_instruction_decoder_hold()) {
        ct_decide(&outcome->judgement, CT_ERRED, "%s", ct_lazy_error());
        return false;
    }
    sweep->results = calloc(sweep->count, sizeof *sweep->results);
    if (!sweep->results)
        ct_decide(&outcome->judgement, CT_ERRED, "out of memory");
    ct_pin pin = {0};
    ct_pin_here(&pin, 0);
    bool swept = sweep->results && run_children(&run, outcome);
    ct_unpin(&pin, 0);
    ct_instruction_decoder_release();
    if (swept && sweep->moved == 0)
        ct_decide(&outcome->judgement, CT_SKIPPED,
                  "the subject steps over none of the %zu " CT_STEPPED_OVER " that were tried",
                  sweep->tried);
    return swept && sweep->moved > 0;
}

/* A subject that dies of each instruction is started anew for the next. */
static bool steps_over_a_likely_one(const ct_trial *trial, ct_outcome *outcome) {
    ct_sweep sample = {.trial = *trial};
    ct_encodings_take_likeliest(&sample);
    run_sweep(&sample, outcome);
    free(sample.results);
    if (sample.moved)
        ct_outcome_free(outcome);
    return sample.moved;
}

/* Returns true if there are results to judge; the outcome then holds the first breach of a standing
 * rule, if there was one. Otherwise it has decided. */
static bool run_if_worthwhile(ct_sweep *sweep, ct_outcome *outcome) {
    const ct_crasher *model = ct_encodings_model(sweep->trial.signo);
    if (ct_crasher_obstacle(model)) {
        ct_decide(&outcome->judgement, CT_SKIPPED, "%s", ct_crasher_obstacle(model));
        return false;
    }
    return (!sweep->trial.type->starts_slowly || steps_over_a_likely_one(&sweep->trial, outcome)) &&
           run_sweep(sweep, outcome);
}

void ct_sweep_advance(ct_sweep *sweep, ct_outcome *outcome) {
    if (run_if_worthwhile(sweep, outcome)) {
        outcome->counts.encodings_wrong =
            ct_judge_advance(sweep->results, sweep->tried, &outcome->judgement);
        if (outcome->counts.encodings_wrong) {
            ct_text_truncate(&outcome->detail, 0);
            ct_explain_sweep(&outcome->detail, sweep);
        }
    }
    outcome->counts.has_encodings = true;
    outcome->counts.encodings_tried = sweep->tried;
    free(sweep->results);
}

void ct_sweep_registers(ct_sweep *sweep, ct_outcome *outcome) {
    if (run_if_worthwhile(sweep, outcome))
        ct_judge_kept_registers(sweep->results, sweep->moved, &sweep->changes, &outcome->judgement);
    free(sweep->results);
    ct_text_free(&sweep->changes.text);
}
