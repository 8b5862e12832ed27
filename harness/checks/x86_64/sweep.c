#include "checks/x86_64/sweep.h"

#include "base/lazy.h"
#include "checks/processor.h"
#include "inspect/signals.h"
#include "judge/describe.h"
#include "judge/rules.h"

#include <errno.h>

/* Once one divide has hung the case cannot pass, and others need not be given as long. */
enum { TIMEOUT_AFTER_A_HANG_MS = 100, PROGRESS_EVERY = 32 };

typedef struct {
    ct_sweep *sweep;
    ct_arena arena;
    int timeout_ms;
    /* About the current child: */
    ct_registers at_ready;
    size_t first;      /* the divide that it began with */
    uint32_t fault;    /* the serial of the current divide's fault, once that has come */
    bool has_leftover; /* another signal came first, and is being left to take its course */
} runner;

void ct_describe_bytes(ct_text *text, const ct_encoding *encoding) {
    for (size_t i = 0; i < encoding->size; i++)
        ct_text_add(text, "%s%02x", i ? " " : "", encoding->bytes[i]);
}

static bool is_done(const ct_sweep *sweep) {
    return sweep->tried == sweep->count || (sweep->tried >= sweep->common && sweep->moved == 0);
}

/* After the last divide the first runs again, only to show that the child has lived on. */
static size_t current(const ct_sweep *sweep) {
    return is_done(sweep) ? 0 : sweep->tried;
}

static void launch(runner *run, ct_stop *stop) {
    ct_sweep *sweep = run->sweep;
    ct_registers registers = run->at_ready;
    for (int number = 0; number < 16; number++)
        *ct_general_register(&registers, number) = 0;
    if (sweep->prepare)
        sweep->prepare(sweep, &registers, stop);
    ct_arena_aim(&run->arena, &sweep->encodings[current(sweep)], current(sweep), &registers);
    ct_stop_set_registers(stop, &registers);
    ct_stop_set_timeout(stop, run->timeout_ms);
    run->fault = 0;
    run->has_leftover = false;
}

static void note_fate(runner *run, size_t index, ct_divide_fate fate) {
    run->sweep->results[index].fate = fate;
    if (fate == CT_DIVIDE_HUNG && run->timeout_ms > TIMEOUT_AFTER_A_HANG_MS)
        run->timeout_ms = TIMEOUT_AFTER_A_HANG_MS;
}

static void settle(runner *run, ct_divide_fate fate, intptr_t advance) {
    ct_sweep *sweep = run->sweep;
    note_fate(run, sweep->tried, fate);
    sweep->results[sweep->tried].advance = advance;
    sweep->tried++;
    sweep->moved += advance != 0;
    const ct_settings *settings = sweep->settings;
    if (settings->progress && (sweep->tried % PROGRESS_EVERY == 0 || fate != CT_DIVIDE_RESUMED))
        settings->progress(settings->progress_context, sweep->tried, sweep->count);
}

static bool is_the_divide(const ct_event *fault, uintptr_t code) {
    return fault->signo == SIGFPE && fault->code == FPE_INTDIV && fault->at.pc == code &&
           fault->address == code;
}

/* A signal that the handler of the divide before left pending. Nothing else can be a SIGFPE. */
static bool is_leftover(const runner *run, const ct_event *fault) {
    return run->sweep->tried != run->first && (ct_is_sent(fault->code) || fault->signo == SIGFPE);
}

static void on_fault(runner *run, const ct_event *fault, ct_stop *stop) {
    ct_sweep *sweep = run->sweep;
    if (!is_the_divide(fault, ct_arena_code(&run->arena, current(sweep)))) {
        run->has_leftover |= is_leftover(run, fault);
        if (!run->has_leftover)
            ct_stop_finish(stop);
    } else if (is_done(sweep)) {
        ct_stop_finish(stop);
    } else {
        run->fault = fault->serial;
        if (sweep->inspect)
            sweep->inspect(sweep, fault, stop);
    }
}

static void on_resume(runner *run, const ct_event *resumed, ct_stop *stop) {
    ct_sweep *sweep = run->sweep;
    if (sweep->inspect)
        sweep->inspect(sweep, resumed, stop);
    settle(run, CT_DIVIDE_RESUMED,
           (intptr_t)(resumed->at.pc - ct_arena_code(&run->arena, sweep->tried)));
    launch(run, stop);
}

static void drive(void *context, const ct_event *event, ct_stop *stop) {
    runner *run = ((ct_trial *)context)->context;
    if (event->kind == CT_EVENT_READY) {
        run->at_ready = *ct_stop_registers(stop);
        launch(run, stop);
    } else if (event->kind == CT_EVENT_FAULT && !run->fault) {
        on_fault(run, event, stop);
    } else if (event->kind == CT_EVENT_RESUMED && run->fault && event->fault == run->fault) {
        on_resume(run, event, stop);
    }
}

/* Passes for now when the sweep can go on. */
static void judge_child(const ct_trial *trial, ct_judgement *judgement) {
    const runner *run = trial->context;
    const ct_sweep *sweep = run->sweep;
    if (ct_trial_lacks_handler(trial, judgement) || ct_judge_findings(&trial->seen, judgement))
        return;
    if (run->fault || sweep->tried != run->first || is_done(sweep)) {
        ct_decide(judgement, CT_PASS, "%s", "");
        return;
    }
    ct_text *reason = ct_decide(judgement, CT_ERROR, "crashtest could not make ");
    ct_describe_bytes(reason, &sweep->encodings[sweep->tried]);
    ct_text_add(reason, " raise FPE_INTDIV");
}

/* An end between two divides is the doing of the one before. A child that ends on a later divide
 * may have lost its handler to an earlier one, so that divide is tried again in a new child. */
static void blame_the_end(runner *run, ct_ending ending) {
    if (ending == CT_END_FINISHED)
        return;
    ct_divide_fate fate = ending == CT_END_TIMEOUT ? CT_DIVIDE_HUNG : CT_DIVIDE_ENDED;
    bool is_first = run->sweep->tried == run->first;
    if (!run->fault && !is_first)
        note_fate(run, run->sweep->tried - 1, fate);
    else if (run->fault && (is_first || fate == CT_DIVIDE_HUNG))
        settle(run, fate, 0);
}

static bool run_children(runner *run, ct_outcome *outcome) {
    ct_sweep *sweep = run->sweep;
    while (!is_done(sweep)) {
        run->first = sweep->tried;
        run->fault = 0;
        ct_trial trial = {.of = sweep->of,
                          .settings = sweep->settings,
                          .stop_at_ready = true,
                          .driver = drive,
                          .context = run};
        ct_trial_run(&trial);
        ct_ending ending = trial.seen.end.how;
        ct_trial_conclude(&trial, judge_child, outcome);
        if (outcome->judgement.verdict != CT_PASS)
            return false;
        blame_the_end(run, ending);
    }
    return true;
}

static bool decode_all(ct_sweep *sweep, ct_judgement *judgement) {
    if (!ct_instruction_decoder_hold()) {
        ct_decide(judgement, CT_ERROR, "%s", ct_lazy_error());
        return false;
    }
    for (size_t i = 0; i < sweep->count; i++)
        ct_instruction_decode(sweep->encodings[i].bytes, CT_INSTRUCTION_MAX,
                              &sweep->results[i].instruction);
    ct_instruction_decoder_release();
    for (size_t i = 0; i < sweep->count; i++) {
        if (sweep->results[i].instruction.length != sweep->encodings[i].size) {
            ct_describe_bytes(ct_decide(judgement, CT_ERROR, "Zydis disagrees on the length of "),
                              &sweep->encodings[i]);
            return false;
        }
    }
    return true;
}

bool ct_sweep_run(ct_sweep *sweep, ct_outcome *outcome) {
    runner run = {.sweep = sweep, .timeout_ms = sweep->settings->timeout_ms};
    sweep->results = calloc(sweep->count, sizeof *sweep->results);
    int error = sweep->results ? ct_arena_open(&run.arena, sweep->encodings, sweep->count) : ENOMEM;
    if (error)
        ct_decide(&outcome->judgement, CT_ERROR, "cannot map code for the divides: %s",
                  strerror(error));
    ct_pin pin = {0};
    ct_pin_to_processor(&pin);
    bool swept = !error && decode_all(sweep, &outcome->judgement) && run_children(&run, outcome);
    ct_unpin(&pin);
    ct_arena_close(&run.arena);
    if (swept && sweep->moved == 0)
        ct_decide(&outcome->judgement, CT_SKIP,
                  "the subject steps over none of the %zu divides that were tried", sweep->tried);
    return swept && sweep->moved > 0;
}
