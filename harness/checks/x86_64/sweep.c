#include "checks/x86_64/sweep.h"

#include "base/lazy.h"
#include "judge/describe.h"

#include <errno.h>

/* Once one divide has hung the case cannot pass, and others need not be given as long. */
enum { TIMEOUT_AFTER_A_HANG_MS = 100, PROGRESS_EVERY = 32 };

typedef struct {
    ct_sweep *sweep;
    ct_arena arena;
    int timeout_ms;
    /* About the current child: */
    ct_registers at_ready;
    size_t first;   /* the divide that it began with */
    uint32_t fault; /* the serial of the current divide's fault, once that has come */
} runner;

void ct_describe_bytes(ct_text *text, const ct_encoding *encoding) {
    for (size_t i = 0; i < encoding->size; i++)
        ct_text_add(text, "%s%02x", i ? " " : "", encoding->bytes[i]);
}

static bool is_done(const ct_sweep *sweep) {
    return sweep->tried == sweep->count || (sweep->tried >= sweep->common && sweep->moved == 0);
}

static void launch(runner *run, ct_stop *stop) {
    ct_sweep *sweep = run->sweep;
    if (is_done(sweep)) {
        ct_stop_finish(stop);
        return;
    }
    ct_registers registers = run->at_ready;
    for (int number = 0; number < 16; number++)
        *ct_general_register(&registers, number) = 0;
    if (sweep->prepare)
        sweep->prepare(sweep, &registers, stop);
    ct_arena_aim(&run->arena, &sweep->encodings[sweep->tried], sweep->tried, &registers);
    ct_stop_set_registers(stop, &registers);
    ct_stop_set_timeout(stop, run->timeout_ms);
    run->fault = 0;
}

static void settle(runner *run, ct_divide_fate fate, intptr_t advance) {
    ct_sweep *sweep = run->sweep;
    sweep->results[sweep->tried].fate = fate;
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

static void drive(void *context, const ct_event *event, ct_stop *stop) {
    runner *run = ((ct_trial *)context)->context;
    ct_sweep *sweep = run->sweep;
    uintptr_t code = ct_arena_code(&run->arena, sweep->tried);
    bool faulted = event->kind == CT_EVENT_FAULT && !run->fault;
    bool resumed = event->kind == CT_EVENT_RESUMED && run->fault && event->fault == run->fault;
    if (event->kind == CT_EVENT_READY) {
        run->at_ready = *ct_stop_registers(stop);
        launch(run, stop);
    } else if (faulted && !is_the_divide(event, code)) {
        ct_stop_finish(stop);
    } else if (faulted || resumed) {
        run->fault = event->fault;
        if (sweep->inspect)
            sweep->inspect(sweep, event, stop);
    }
    if (resumed) {
        settle(run, CT_DIVIDE_RESUMED, (intptr_t)(event->at.pc - code));
        launch(run, stop);
    }
}

/* Passes for now when the sweep can go on. */
static void judge_child(const ct_trial *trial, ct_judgement *judgement) {
    const runner *run = trial->context;
    const ct_sweep *sweep = run->sweep;
    if (ct_trial_lacks_handler(trial, judgement))
        return;
    if (run->fault || sweep->tried != run->first || is_done(sweep)) {
        ct_decide(judgement, CT_PASS, "%s", "");
        return;
    }
    ct_text *reason = ct_decide(judgement, CT_ERROR, "crashtest could not make ");
    ct_describe_bytes(reason, &sweep->encodings[sweep->tried]);
    ct_text_add(reason, " raise FPE_INTDIV");
}

/* A child that ends on a later divide may be paying for an earlier one, say by a signal left
 * pending. That divide is tried again as the first of a new child. */
static void blame_the_end(runner *run, ct_ending ending) {
    bool hung = ending == CT_END_TIMEOUT;
    if (is_done(run->sweep) || !run->fault || (run->sweep->tried != run->first && !hung))
        return;
    settle(run, hung ? CT_DIVIDE_HUNG : CT_DIVIDE_ENDED, 0);
    if (hung && run->timeout_ms > TIMEOUT_AFTER_A_HANG_MS)
        run->timeout_ms = TIMEOUT_AFTER_A_HANG_MS;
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
    bool swept = !error && decode_all(sweep, &outcome->judgement) && run_children(&run, outcome);
    ct_arena_close(&run.arena);
    if (swept && sweep->moved == 0)
        ct_decide(&outcome->judgement, CT_SKIP,
                  "the subject steps over none of the %zu divides that were tried", sweep->tried);
    return swept && sweep->moved > 0;
}
