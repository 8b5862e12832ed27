#include "scenario/scenario.h"

#include "inspect/pattern.h"
#include "inspect/signals.h"
#include "judge/clauses.h"
#include "judge/describe.h"
#include "judge/explain.h"
#include "judge/validate.h"
#include "observe/session.h"
#include "run/folders.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

static ct_clauses clauses_of(const ct_scenario *scenario) {
    return (ct_clauses){scenario->clauses.items, scenario->clauses.count};
}

static bool says_how_it_ends(ct_clauses clauses) {
    return (ct_clauses_traits(clauses) & CT_ABOUT_END) || ct_clauses_find(clauses, CT_CLAUSE_DIES);
}

static bool add_clause(ct_scenario *scenario, ct_clause clause, ct_text *why) {
    ct_clause *slot = CT_PUSH(&scenario->clauses);
    if (slot)
        *slot = clause;
    else
        ct_text_add(why, "out of memory");
    return slot != NULL;
}

static bool has_stimulus(const ct_scenario *scenario) {
    return scenario->crasher || scenario->sent_signal;
}

static bool claims_death(ct_clauses clauses) {
    const ct_clause *exit = ct_clauses_find(clauses, CT_CLAUSE_EXITS);
    return exit ? exit->first != 0 : says_how_it_ends(clauses);
}

static bool add_implied_clauses(ct_scenario *scenario, ct_text *why) {
    ct_clauses given = clauses_of(scenario);
    if (scenario->crasher)
        return ct_clauses_find(given, CT_CLAUSE_SIGNAL) ||
               add_clause(scenario, ct_signal(scenario->crasher->signo), why);
    if (scenario->sent_signal || (ct_clauses_traits(given) & CT_ABOUT_RECOVERY) ||
        (ct_clauses_find(given, CT_CLAUSE_FAULTS) && !claims_death(given)))
        return true;
    bool may_live = says_how_it_ends(given) || ct_clauses_find(given, CT_CLAUSE_SANITIZER);
    return add_clause(scenario, ct_last_fault(), why) &&
           (may_live || add_clause(scenario, ct_dies(), why));
}

static bool refuse_pair(const ct_clause *one, const ct_clause *other, ct_text *why) {
    const char *flag = ct_clause_row_of(one->kind)->flag;
    if (one->kind != other->kind)
        return ct_refuse(why, "%s and %s cannot both hold", flag,
                         ct_clause_row_of(other->kind)->flag);
    if (one->kind == CT_CLAUSE_SIGNAL)
        return ct_refuse(why, "expect-code and expect-signal name different signals");
    return ct_refuse(why, "two values of %s contradict each other", flag);
}

static bool is_consistent(ct_clauses clauses, ct_text *why) {
    const ct_clause *end = clauses.items + clauses.count;
    for (const ct_clause *one = clauses.items; one < end; one++)
        for (const ct_clause *other = one + 1; other < end; other++)
            if (ct_clause_excludes(one, other) || ct_clause_excludes(other, one))
                return refuse_pair(one, other, why);
    return true;
}

static bool makes_a_claim(const ct_scenario *scenario) {
    CT_EACH (clause, &scenario->clauses)
        if (ct_clause_row_of(clause->kind)->judge)
            return true;
    return scenario->files.count > 0;
}

static bool fits_its_stimulus(const ct_scenario *scenario, ct_text *why) {
    ct_clauses clauses = clauses_of(scenario);
    const ct_clause *signal = ct_clauses_find(clauses, CT_CLAUSE_SIGNAL);
    if (scenario->crasher && scenario->sent_signal)
        return ct_refuse(why, "send stands in place of crash, so give only one of them");
    if (!has_stimulus(scenario) && (scenario->ready.text || scenario->ready.thread))
        return ct_refuse(why,
                         "ready and thread say when and where to crash, but no crash is named");
    if (scenario->at && !scenario->crasher)
        return ct_refuse(why, "at says where to crash, but no crash is named");
    if (scenario->at && !ct_crasher_can_be_placed(scenario->crasher))
        return ct_refuse(why, "%s cannot happen in a function that at names",
                         scenario->crasher->name);
    if (scenario->at && scenario->ready.thread)
        return ct_refuse(
            why, "at takes the thread that reaches the function, so thread cannot be given");
    if (ct_clauses_find(clauses, CT_CLAUSE_THEN_AT) && !ct_clauses_find(clauses, CT_CLAUSE_THEN))
        return ct_refuse(why, "then-at says where a second fault goes, but no then names one");
    if (signal && !scenario->sent_signal && !ct_is_fault_signal(ct_clause_number(signal)))
        return ct_refuse(why,
                         "expect-signal takes a fault, and %s is none; for any signal there are "
                         "send and expect-killed-by",
                         ct_signal_name(ct_clause_number(signal)).text);
    return true;
}

/* Faults count from the one that is put in, so there `after` can only say when that is. */
static bool settle_readiness(ct_scenario *scenario, ct_text *why) {
    ct_clause *after = (ct_clause *)ct_clauses_find(clauses_of(scenario), CT_CLAUSE_AFTER);
    ct_readiness *ready = &scenario->ready;
    if (!after || !has_stimulus(scenario)) {
        ready->kind = scenario->at && !scenario->names_readiness ? CT_READY_AT_ONCE : ready->kind;
        return true;
    }
    const ct_readiness named = *ready;
    ct_milestone_parse(ct_clause_string(after), &ready->kind, &ready->text);
    const ct_clause *end = scenario->clauses.items + --scenario->clauses.count;
    memmove(after, after + 1, (size_t)(end - after) * sizeof *after);
    return !scenario->names_readiness ||
           (named.kind == ready->kind && strcmp(named.text, ready->text) == 0) ||
           ct_refuse(why, "with crash or send, faults count from when that goes in, so after and "
                          "ready cannot differ");
}

static bool has_its_input(const ct_scenario *scenario, ct_text *why) {
    const ct_clause *input = ct_clauses_find(clauses_of(scenario), CT_CLAUSE_STDIN);
    const char *folder = scenario->command.folder;
    if (!input)
        return true;
    ct_text path = {0};
    ct_text_add(&path, "%s/%s",
                *ct_clause_string(input) == '/' ? ""
                : folder                        ? folder
                                                : ".",
                ct_clause_string(input));
    struct stat status;
    int error = stat(ct_text_string(&path), &status) != 0 || access(path.data, R_OK) != 0 ? errno
                : S_ISDIR(status.st_mode)                                                 ? EISDIR
                                                                                          : 0;
    ct_text_free(&path);
    return !error ||
           ct_refuse(why, "stdin cannot read '%s': %s", ct_clause_string(input), strerror(error));
}

bool ct_scenario_complete(ct_scenario *scenario, ct_text *why) {
    if (!makes_a_claim(scenario))
        return ct_refuse(why, "nothing is expected, so the run would make no claim; the least is "
                              "expect-death");
    return fits_its_stimulus(scenario, why) && settle_readiness(scenario, why) &&
           add_implied_clauses(scenario, why) && is_consistent(clauses_of(scenario), why) &&
           (scenario->skip || scenario->refusal ||
            (ct_command_exists(&scenario->command, why) && has_its_input(scenario, why)));
}

bool ct_scenario_must_run_alone(const ct_scenario *scenario) {
    CT_EACH (file, &scenario->files)
        if (!scenario->command.scratch || *file->glob == '/' || strstr(file->glob, "../"))
            return !scenario->skip;
    return false;
}

void ct_scenario_free(ct_scenario *scenario) {
    CT_EACH (file, &scenario->files)
        free(file->glob);
    free(scenario->clauses.items);
    free(scenario->files.items);
}

typedef struct {
    const ct_case *of;
    const ct_scenario *scenario;
    const ct_settings *settings;
    const char *folder; /* where the program starts, or NULL */
    ct_clause *clauses; /* a copy, in which each handler's name gets its address in this run */
    ct_snapshot before;
    ct_trial_result result;
    pid_t watched_process;
    const ct_session *session; /* while the program runs */
    int64_t quiet_since;
} performance;

static ct_clauses claims_of(const performance *run) {
    return (ct_clauses){run->clauses, run->scenario->clauses.count};
}

static void take_address(void *clause, size_t name, uintptr_t address) {
    (void)name;
    if (((ct_clause *)clause)->first == CT_UNRESOLVED_HANDLER)
        ((ct_clause *)clause)->first = address;
}

static void resolve_handlers(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    performance *run = self->context;
    if (event->kind != CT_EVENT_FAULT || !run->result.seen.first_story ||
        run->watched_process == event->process ||
        (has_stimulus(run->scenario) && run->watched_process))
        return;
    run->watched_process = event->process;
    for (ct_clause *clause = run->clauses; clause < run->clauses + claims_of(run).count; clause++) {
        const char *name = (const char *)clause->second;
        if (clause->kind == CT_CLAUSE_HANDLER) {
            clause->first = CT_UNRESOLVED_HANDLER;
            ct_program_subject.resolve(stop,
                                       (ct_function_search){&name, 1, take_address, clause, false});
        }
    }
}

static void name_handlers(const performance *run, ct_text *reason) {
    size_t position = 0;
    for (const ct_clause *clause = run->clauses; clause < run->clauses + claims_of(run).count;
         clause++)
        if (clause->kind == CT_CLAUSE_HANDLER)
            ct_text_add(reason, " (handler %zu is %s%s)", ++position, (const char *)clause->second,
                        clause->first == CT_UNRESOLVED_HANDLER && run->watched_process
                            ? ", which is not among the program's symbols"
                            : "");
}

static bool has_written_its_files(performance *run) {
    ct_judgement judgement = {.verdict = CT_PASSED};
    CT_EACH (file, &run->scenario->files)
        ct_judge_file(file, run->folder, &run->before, &judgement);
    ct_text_free(&judgement.reason);
    return judgement.verdict == CT_PASSED;
}

/* A program that survives may never end, and need not if nothing is claimed about that. */
static bool has_shown_enough(void *context) {
    performance *run = context;
    ct_clauses clauses = claims_of(run);
    const ct_clause *faults = ct_clauses_find(clauses, CT_CLAUSE_FAULTS);
    if (says_how_it_ends(clauses) ||
        (faults && (run->result.seen.fault_count < faults->first ||
                    !ct_tree_is_quiet(run->session, &run->quiet_since))))
        return false;
    const ct_evidence so_far = {.seen = &run->result.seen, .clauses = clauses};
    ct_text why = {0};
    bool holds = true;
    for (const ct_clause *clause = clauses.items; clause < clauses.items + clauses.count;
         clause++) {
        const ct_clause_row *row = ct_clause_row_of(clause->kind);
        holds &= row->takes != CT_TAKES_PATTERN || row->judge(&so_far, clause, &why) == CT_HOLDS;
    }
    ct_text_free(&why);
    return holds && has_written_its_files(run);
}

/* Searches get half of the time while the program runs, and half for the verdict. */
static void limit_searches(const ct_subscriber *self, ct_session *session) {
    ((performance *)self->context)->session = session;
    ct_pattern_limit(session->plan->timeout_ms / 2, session->plan->cancel_fd);
}

static void run_trial(performance *run) {
    const ct_scenario *scenario = run->scenario;
    ct_clauses clauses = claims_of(run);
    const ct_program_plan program = {.awaits_crash = says_how_it_ends(clauses) &&
                                                     !ct_clauses_find(clauses, CT_CLAUSE_EXITS),
                                     .has_shown_enough = has_shown_enough,
                                     .context = run,
                                     .injector = scenario->sent_signal ? ct_signal_sender
                                                 : scenario->at        ? ct_function_injector
                                                                       : NULL,
                                     .function = scenario->at};
    const ct_crasher sent = {.signo = scenario->sent_signal, .stub = ct_stub_kill};
    const ct_subject subject = {.command = scenario->command,
                                .ready = scenario->ready,
                                .scratch = scenario->command.scratch ? run->folder : NULL,
                                .program = &program};
    const ct_trial trial = ct_trial_with(
        run->settings,
        (ct_trial){
            .subject = &subject,
            .crasher = scenario->sent_signal ? &sent : scenario->crasher,
            .plan = {.timeout_ms = scenario->timeout_ms, .extra_signal = scenario->sent_signal},
            .subscribers = {{run, .on_start = limit_searches, .on_event = resolve_handlers,
                             .on_close = limit_searches}},
            .claims = {.clauses = clauses, .judge = ct_judge_clauses},
            .names_places = true});
    int error = 0;
    CT_EACH (file, &scenario->files)
        error = error ? error : ct_snapshot_add(&run->before, run->folder, file->glob);
    if (scenario->files.count > 0 && !error)
        error = ct_snapshot_begin_run(&run->before);
    if (error)
        ct_decide(&run->result.judgement, CT_ERRED, "cannot list the files of --expect-file: %s",
                  strerror(error));
    else
        ct_trial_run(&trial, &run->result);
}

static void add_changes(ct_text *detail, const ct_observation *seen) {
    for (const ct_event *change = NULL; (change = ct_event_next(seen, change, CT_EVENT_CHANGE));) {
        ct_describe_event(detail, seen, change);
        ct_text_add(detail, "\n");
    }
}

/* The files can only make the verdict worse. */
static void conclude(performance *run, ct_outcome *outcome) {
    ct_judgement *judgement = &outcome->judgement;
    *judgement = run->result.judgement;
    CT_EACH (file, &run->scenario->files)
        if (judgement->verdict == CT_PASSED || judgement->verdict == CT_FAILED)
            ct_judge_file(file, run->folder, &run->before, judgement);
    if (judgement->verdict == CT_FAILED)
        name_handlers(run, &judgement->reason);

    if (run->result.seen.tracer_obstacle)
        ct_text_add(&judgement->reason,
                    ". Run it outside any tracer, with CRASHTEST_OBSERVER unset; in a container, "
                    "allow ptrace, as with --cap-add=SYS_PTRACE");
    if (judgement->verdict == CT_PASSED && !run->settings->verbose)
        add_changes(&outcome->detail, &run->result.seen);
    else
        ct_explain(&outcome->detail, &run->result.seen);
    ct_outcome_set_events(outcome, &run->result.seen);
}

static int keep_written_files(performance *run, const char *kept) {
    char target[PATH_MAX];
    (void)snprintf(target, sizeof target, "%s/files", kept);
    if (run->scenario->command.scratch)
        return ct_folder_copy(run->folder, target);
    ct_known_files now = {0};
    int error = run->scenario->files.count == 0 || mkdir(target, 0777) == 0 ? 0 : errno;
    CT_EACH (claim, &run->scenario->files)
        error = error ? error : ct_files_list(&now, run->folder, claim->glob);
    CT_EACH (file, &now) {
        (void)snprintf(target, sizeof target, "%s/files/%s", kept, basename(file->path));
        int own = ct_file_was_written(&run->before, file) ? ct_folder_copy(file->path, target) : 0;
        error = error || own == EEXIST ? error : own;
    }
    ct_files_free(&now);
    return error;
}

static void keep_artifacts(performance *run, ct_outcome *outcome) {
    ct_text kept = {0};
    ct_text report = {0};
    ct_text_add(&report, "%s\n%s", ct_text_string(&outcome->judgement.reason),
                ct_text_string(&outcome->detail));
    int error = ct_folder_make_within(run->scenario->artifacts, run->of->name, &kept);
    error = error ? error : ct_folder_write(kept.data, "report.txt", &report);
    error = error ? error : ct_folder_write(kept.data, "stdout.txt", &run->result.seen.out.text);
    error = error ? error : ct_folder_write(kept.data, "stderr.txt", &run->result.seen.err.text);
    error = error ? error : keep_written_files(run, kept.data);
    if (error)
        ct_text_add(&outcome->detail, "not all artifacts could be kept in %s: %s\n",
                    ct_text_string(&kept), strerror(error));
    else
        ct_text_add(&outcome->detail, "artifacts: %s\n", kept.data);
    ct_text_free(&report);
    ct_text_free(&kept);
}

static void perform(const ct_case *self, const ct_settings *settings, ct_outcome *outcome) {
    const ct_scenario *scenario = self->data;
    if (scenario->refusal || scenario->skip) {
        ct_decide(&outcome->judgement, scenario->refusal ? CT_ERRED : CT_SKIPPED, "%s",
                  scenario->refusal ? scenario->refusal : scenario->skip);
        return;
    }
    ct_text scratch = {0};
    int error = scenario->command.scratch ? ct_folder_make_scratch(&scratch) : 0;
    if (error) {
        ct_decide(&outcome->judgement, CT_ERRED, "cannot make a scratch folder: %s",
                  strerror(error));
        ct_text_free(&scratch);
        return;
    }
    performance run = {self, scenario, settings,
                       .folder = scratch.data ? scratch.data : scenario->command.folder};
    ct_clause clauses[scenario->clauses.count];
    run.clauses = memcpy(clauses, scenario->clauses.items, sizeof clauses);
    run_trial(&run);
    conclude(&run, outcome);
    ct_ruling verdict = outcome->judgement.verdict;
    if (scenario->artifacts && (verdict == CT_FAILED || verdict == CT_ERRED))
        keep_artifacts(&run, outcome);
    if (scratch.data)
        ct_folder_remove(scratch.data);
    ct_text_free(&scratch);
    ct_snapshot_free(&run.before);
    ct_observation_free(&run.result.seen);
}

ct_case ct_scenario_case(const ct_scenario *scenario, char *name) {
    return (ct_case){
        .name = name, .summary = scenario->command.words[0], .run = perform, .data = scenario};
}
