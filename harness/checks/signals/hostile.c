/* The calm run, and hostile runs that are compared with it. */
#include "checks/signals/hostile.h"

#include "inspect/task.h"
#include "observe/tracer/control.h"
#include "observe/tracer/detour.h"

/* A subject whose runs are shared is one program, so each worker needs one calm run a signal. */
static struct {
    int signo;
    ct_calm calm;
    ct_transcript transcript;
} latest;

static void note_catchable(const ct_subscriber *self, ct_stop *stop) {
    ct_hostile *hostile = self->context;
    pid_t thread = stop->thread->id;
    if (thread == hostile->scribe.thread && stop->kind == CT_STOP_SYSCALL_EXIT &&
        !hostile->scribe.is_ending)
        hostile->calm.catchable |= ct_task_status(thread, "SigCgt", 16) & ~ct_ptrace_mask(thread);
}

static bool run_calmly(ct_hostile *hostile, ct_transcript *transcript, ct_outcome *outcome) {
    ct_trial trial = hostile->trial;
    trial.claims.judge = ct_judge_nothing_more;
    trial.claims.circumstance = CT_CAUSE_UNNAMED;
    trial.subscribers[1] = (ct_subscriber){.context = hostile, .on_stop = note_catchable};
    hostile->scribe.transcript = transcript;
    ct_try_until_unclaimed(ct_trial_of(trial, hostile->calm.crasher), &hostile->calm.crasher,
                           outcome);
    hostile->scribe.transcript = &hostile->runs.hostile;
    return outcome->judgement.verdict == CT_PASSED;
}

void ct_hostile_open(ct_hostile *hostile, ct_trial trial, ct_cause circumstance) {
    *hostile = (ct_hostile){.trial = trial, .scribe.transcript = &hostile->runs.hostile};
    hostile->trial.subscribers[0] = ct_transcriber(&hostile->scribe);
    hostile->trial.claims.measured = &hostile->runs;
    hostile->trial.claims.circumstance = circumstance;
}

bool ct_hostile_begin(ct_hostile *hostile, ct_trial trial, ct_cause circumstance,
                      ct_outcome *outcome) {
    ct_hostile_open(hostile, trial, circumstance);
    if (trial.shared && latest.signo == trial.signo) {
        hostile->calm = latest.calm;
        hostile->runs.calm = latest.transcript;
    } else if (run_calmly(hostile, &hostile->runs.calm, outcome)) {
        latest.signo = trial.shared ? trial.signo : 0;
        latest.calm = hostile->calm;
        latest.transcript = hostile->runs.calm;
        ct_outcome_free(outcome);
    } else {
        return false;
    }
    hostile->trial = ct_trial_of(hostile->trial, hostile->calm.crasher);
    return true;
}

/* A last line with a random name in it would be missed in any run. */
static bool was_reference_unsteady(ct_hostile *hostile) {
    ct_comparison *runs = &hostile->runs;
    if (hostile->calm.is_confirmed ||
        !ct_missing_end(&runs->calm, &runs->hostile, CT_SAME_LENGTH).size)
        return false;
    hostile->calm.is_confirmed = true;
    ct_outcome unused = {0};
    bool was = run_calmly(hostile, &runs->hostile, &unused) &&
               ct_drop_unsteady_end(&runs->calm, &runs->hostile);
    ct_outcome_free(&unused);
    return was;
}

void ct_name_situation(ct_judgement *judgement, const char *situation) {
    ct_text reason = {0};
    ct_text_add(&reason, "%s, %s", situation, ct_text_string(&judgement->reason));
    ct_text_free(&judgement->reason);
    judgement->reason = reason;
}

bool ct_hostile_try(ct_hostile *hostile, ct_subscriber steering, const char *situation,
                    ct_outcome *outcome) {
    const ct_judgement *judgement = &outcome->judgement;
    steering.context = hostile;
    hostile->trial.subscribers[1] = steering;
    bool goes_on;
    do {
        hostile->runs.took_place = false;
        goes_on = ct_try_and_keep(ct_try, hostile->trial, outcome);
    } while (judgement->verdict == CT_FAILED && !judgement->wider &&
             was_reference_unsteady(hostile));
    if (judgement->verdict == CT_FAILED && situation)
        ct_name_situation(&outcome->judgement, situation);
    return goes_on;
}

unsigned ct_report_points(const ct_hostile *hostile) {
    return hostile->runs.calm.writes ?: hostile->runs.calm.calls;
}

unsigned ct_report_point(const ct_hostile *hostile, const ct_stop *stop) {
    const ct_scribe *scribe = &hostile->scribe;
    if (stop->thread->id != scribe->thread || scribe->is_ending ||
        (stop->kind != CT_STOP_SYSCALL_ENTRY && stop->kind != CT_STOP_SYSCALL_EXIT))
        return 0;
    if (!hostile->runs.calm.writes)
        return scribe->transcript->calls;
    return scribe->is_write ? scribe->transcript->writes : 0;
}

uintptr_t ct_enter_crasher(const ct_hostile *hostile, ct_stop *stop, const ct_registers *from) {
    const ct_crasher *crasher = hostile->calm.crasher;
    ct_detour_enter(stop, &(ct_detour){.registers = *from},
                    hostile->trial.type->locate(stop, crasher->stub), 0,
                    (const uint64_t[6]){(uint64_t)crasher->signo});
    stop->thread->runs_crasher = true;
    return ct_registers_sp(&stop->registers);
}

bool ct_is_back_from_crasher(const ct_stop *stop, uintptr_t entry_sp) {
    return stop->kind == CT_STOP_SIGNAL && entry_sp && !ct_registers_pc(&stop->registers) &&
           ct_registers_sp(&stop->registers) - entry_sp <= sizeof entry_sp;
}
