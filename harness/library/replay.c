#include "library/replay.h"

#include "base/clock.h"
#include "base/lock.h"
#include "base/msan.h"
#include "base/pages.h"
#include "judge/clause_table.h"
#include "judge/describe.h"
#include "library/body.h"
#include "library/host.h"
#include "observe/child/child.h"
#include "observe/launch/reexec.h"

#include <sys/param.h>
#include <unistd.h>

enum { SPARE_MS = 5000 };

/* The place of every forked statement. */
enum { FORKED = 1 };

/* What the fresh execution is told. The clauses follow, and then the journal. */
typedef struct {
    ct_run_name wanted;
    size_t clause_count;
    bool skips_body; /* to show what leaks on the way */
    ct_clause clauses[];
} errand;

/* An entry of the journal. Its parts follow it. */
enum { REASON, OUT, ERR, FUNCTION, FILE_NAME, FINDINGS, PARTS };
typedef struct {
    ct_run_name name;
    ct_ruling verdict;
    ct_end end;
    int signo, code, line;
    uintptr_t address;
    bool lists_signal_reports;
    size_t sizes[PARTS];
} entry;

static struct {
    pid_t process;
    int64_t time; /* moved on by the time spent on fresh executions */
    char *folder;
    ct_text arguments; /* each ends in a NUL */
    bool is_fresh;
    ct_text notes; /* empty once it has arrived */
} start;

typedef struct {
    ct_run_name latest;
    pid_t thread; /* 0 once a second has come here */
} known_place;

static CT_ARRAY(known_place) places;
static ct_text journal;

/* By the first run, main may have changed its arguments and its folder. */
__attribute__((constructor(102))) static void remember_start(int count, char **arguments) {
    ct_msan_enter_harness();
    start.is_fresh = ct_reexec_resume(arguments, &start.notes);
    start.process = getpid();
    start.time = ct_now();
    start.folder = getcwd(NULL, 0);
    for (int i = 0; i < count && arguments[i]; i++)
        ct_text_append(&start.arguments, arguments[i], strlen(arguments[i]) + 1);
    ct_msan_leave_harness();
}

static const struct crashtest_reexec *changes_of(ct_clauses clauses) {
    static const struct crashtest_reexec none = {.file = ""};
    uintptr_t changes = ct_clauses_find(clauses, CT_CLAUSE_REEXEC)->first;
    return changes ? (const struct crashtest_reexec *)changes : &none;
}

static uint64_t mix(uint64_t hash, uint64_t value) {
    return (hash ^ value) * UINT64_C(0x100000001b3);
}

static uint64_t mix_string(uint64_t hash, const char *string) {
    while (*string)
        hash = mix(hash, (unsigned char)*string++);
    return hash;
}

/* Threads take their turns in any order, so what they claim has to tell them apart. */
static uint64_t mix_value(uint64_t hash, const ct_clause *clause) {
    ct_clause_value takes = ct_clause_row_of(clause->kind)->takes;
    if (takes == CT_TAKES_NAME || takes == CT_TAKES_PATTERN)
        hash = mix_string(hash, ct_clause_string(clause));
    return ct_clause_row_of(clause->kind)->traits & CT_ONE_VALUE && takes != CT_TAKES_ADDRESS
               ? mix(hash, clause->first)
               : hash;
}

static known_place *find_place(uint64_t place) {
    CT_EACH (known, &places)
        if (known->latest.place == place)
            return known;
    return NULL;
}

ct_run_name ct_replay_name(uintptr_t code, ct_clauses clauses) {
    const struct crashtest_reexec *changes = changes_of(clauses);
    if (!changes->file)
        return (ct_run_name){0};
    const pid_t thread = gettid();
    uint64_t place = mix(mix_string(mix(1, code), changes->file), changes->line);
    for (const ct_clause *clause = clauses.items; clause < clauses.items + clauses.count; clause++)
        place = mix(thread == getpid() ? place : mix_value(place, clause), (uint64_t)clause->kind);
    known_place *known = find_place(place);
    if (known) {
        known->thread = known->thread == thread ? thread : 0;
        return (ct_run_name){place, ++known->latest.turn};
    }
    known = CT_PUSH(&places);
    journal.failed |= !known;
    if (known)
        *known = (known_place){{place, 0}, thread};
    return (ct_run_name){place, 0};
}

ct_run_name ct_replay_name_forked(void) {
    CT_WRITTEN_IN_EACH_RUN static uint64_t turn;
    return (ct_run_name){FORKED, turn++};
}

static bool is_same(const ct_run_name *one, const ct_run_name *other) {
    return one->place == other->place && one->turn == other->turn;
}

/* A failed statement may have ended its test. It has to in the fresh execution too, or that would
 * take turns which the host never took. */
static void remember_verdict(ct_run_name name, ct_ruling verdict) {
    if (verdict == CT_PASSED)
        return;
    ct_lock();
    ct_text_append(&journal, &(entry){.name = name, .verdict = verdict}, sizeof(entry));
    ct_unlock();
}

static void remember_all(ct_run_name name, const ct_result *result) {
    const ct_observation *seen = &result->trial.seen;
    const char *parts[PARTS] = {ct_result_reason(result), ct_result_stdout(result),
                                ct_result_stderr(result), ct_result_function(result),
                                ct_result_file(result),   (const char *)seen->findings.items};
    const entry head = {name,
                        result->trial.judgement.verdict,
                        seen->end,
                        ct_result_signal(result),
                        ct_result_code(result),
                        ct_result_line(result),
                        (uintptr_t)ct_result_address(result),
                        result->lists_signal_reports,
                        {strlen(parts[REASON]), seen->out.text.size, seen->err.text.size,
                         parts[FUNCTION] ? strlen(parts[FUNCTION]) : 0,
                         parts[FILE_NAME] ? strlen(parts[FILE_NAME]) : 0,
                         seen->findings.count * sizeof(ct_finding)}};
    ct_lock();
    ct_text_append(&journal, &head, sizeof head);
    for (size_t i = 0; i < PARTS; i++)
        ct_text_append(&journal, head.sizes[i] ? parts[i] : "", head.sizes[i]);
    ct_unlock();
}

void ct_replay_remember(ct_run_name name, bool is_statement, const ct_result *result) {
    if (is_statement)
        remember_verdict(name, result->trial.judgement.verdict);
    else
        remember_all(name, result);
}

static void recall(const entry *head, const char *const *parts, ct_result *result) {
    ct_observation *seen = &result->trial.seen;
    const size_t *sizes = head->sizes;
    ct_decide(&result->trial.judgement, head->verdict, "%.*s", (int)sizes[REASON], parts[REASON]);
    ct_text_append(&seen->out.text, parts[OUT], sizes[OUT]);
    ct_text_append(&seen->err.text, parts[ERR], sizes[ERR]);
    seen->end = head->end;
    const ct_place place = {
        .where = {.function = sizes[FUNCTION]
                                  ? ct_observation_keep(seen, parts[FUNCTION], sizes[FUNCTION])
                                  : NULL,
                  .file = sizes[FILE_NAME]
                              ? ct_observation_keep(seen, parts[FILE_NAME], sizes[FILE_NAME])
                              : NULL,
                  .line = head->line}};
    result->recalled = (ct_fault){.signo = head->signo,
                                  .code = head->code,
                                  .address = head->address,
                                  .at = place,
                                  .caller = place};
    result->fault = &result->recalled;
    result->lists_signal_reports = head->lists_signal_reports;
    ct_finding *slot = NULL;
    for (size_t at = 0; at < sizes[FINDINGS] && (slot = CT_PUSH(&seen->findings));
         at += sizeof *slot)
        memcpy(slot, parts[FINDINGS] + at, sizeof *slot);
}

bool ct_replay_skips(ct_run_name name, ct_result *result) {
    const errand *told = (const errand *)start.notes.data;
    if (!told || (is_same(&name, &told->wanted) && getpid() == start.process))
        return false;
    ct_decide(&result->trial.judgement, CT_PASSED, "%s", "");
    /* Where the adapter selects the assertion, the earlier tests are not run, and not counted. */
    if (name.place == FORKED && !told->wanted.place)
        return true;
    const char *at = (const char *)(told->clauses + told->clause_count);
    for (entry head; at < start.notes.data + start.notes.size;) {
        const char *parts[PARTS];
        memcpy(&head, at, sizeof head);
        at += sizeof head;
        for (size_t i = 0; i < PARTS; at += head.sizes[i++])
            parts[i] = at;
        if (is_same(&head.name, &name))
            recall(&head, parts, result);
    }
    return true;
}

/* The parent has to judge by this execution's addresses. */
static void arrive(const ct_plan *plan, ct_clauses clauses) {
    errand *told = (errand *)start.notes.data;
    start.notes = (ct_text){0};
    ct_plan own = *plan;
    own.leak_check = told->skips_body ? CT_LEAKS_ALWAYS : own.leak_check;
    for (size_t i = 0; !told->skips_body && i < MIN(clauses.count, told->clause_count); i++)
        if (told->clauses[i].kind == CT_CLAUSE_ADDRESS ||
            told->clauses[i].kind == CT_CLAUSE_HANDLER)
            told->clauses[i].first = clauses.items[i].first;
    ct_reexec_arrive(own);
    if (told->skips_body)
        ct_body_skip();
}

static bool observe_fresh(const ct_trial *trial, ct_plan *plan, ct_subscribers *subscribers,
                          ct_observation *seen) {
    if (start.notes.data) {
        arrive(plan, trial->claims.clauses);
        return true;
    }
    ct_observe_fork(plan, subscribers, seen);
    if (ct_findings_leak(&seen->findings)) {
        ((errand *)plan->reexec->notes->data)->skips_body = true;
        ct_discount_inherited_leaks(plan, seen);
    }
    return false;
}

static const ct_subject_type fresh_host = {.observe = observe_fresh};

/* How many of the arguments go, from this one on: none, "--out=x" or "--out x". */
static int dropped_with(const char *argument, const char *const *options) {
    for (; options && *options; options++) {
        size_t size = strlen(*options);
        if (strncmp(argument, *options, size) == 0 && strchr("=:", argument[size]))
            return argument[size] ? 1 : 2;
    }
    return 0;
}

static char **arguments_with(const struct crashtest_reexec *changes) {
    size_t added = 0;
    while (changes->added && changes->added[added])
        added++;
    char **arguments = calloc(start.arguments.size + added + 1, sizeof *arguments);
    size_t count = 0;
    int dropping = 0;
    for (size_t at = 0; arguments && at < start.arguments.size;) {
        char *argument = start.arguments.data + at;
        at += strlen(argument) + 1;
        dropping = dropping > 1 ? 1 : dropped_with(argument, changes->dropped);
        if (!dropping)
            arguments[count++] = argument;
    }
    for (size_t i = 0; arguments && i < added; i++)
        arguments[count++] = (char *)changes->added[i];
    return arguments;
}

static void judge_arrival(ct_trial_result *result) {
    if (result->seen.child || result->seen.error[0] || result->judgement.verdict != CT_ERRED)
        return;
    ct_describe_end(ct_decide(&result->judgement, CT_ERRED,
                              "the re-executed program did not come to this assertion: it "),
                    &result->seen, result->seen.end);
}

static void run_fresh(ct_trial trial, ct_run_name name, ct_trial_result *result) {
    ct_clauses clauses = trial.claims.clauses;
    ct_text notes = {0};
    ct_text_append(&notes, &(errand){name, clauses.count, false}, sizeof(errand));
    ct_text_append(&notes, clauses.items, clauses.count * sizeof *clauses.items);
    ct_text_append(&notes, ct_text_string(&journal), journal.size);
    char **arguments = arguments_with(changes_of(clauses));
    int64_t began = ct_now();
    /* It should take about as long as this execution did. */
    int64_t limit = 3 * (began - start.time) / CT_MILLISECOND + trial.plan.timeout_ms + SPARE_MS;
    trial.plan.reexec = &(ct_reexec_plan){arguments, start.folder, (int)MIN(limit, INT_MAX), &notes,
                                          trial.plan.is_verbatim};
    if (arguments && !notes.failed && !journal.failed && !start.arguments.failed) {
        trial.claims.clauses.items = ((errand *)notes.data)->clauses;
        ct_trial_run(&trial, result);
        judge_arrival(result);
    } else {
        ct_decide(&result->judgement, CT_ERRED, "out of memory");
    }
    start.time = MIN(ct_now(), start.time + (ct_now() - began));
    free((void *)arguments);
    ct_text_free(&notes);
}

bool ct_replay_run(ct_trial trial, ct_run_name name, ct_result *result) {
    trial.type = &fresh_host;
    if (start.notes.data)
        return ct_trial_run(&trial, &result->trial);
    const known_place *known = find_place(name.place);
    if (start.is_fresh || (name.place && getpid() != start.process))
        ct_decide(&result->trial.judgement, CT_ERRED,
                  "ct_reexec() works only in the test program's own process, not in a child of it");
    else if (known && !known->thread)
        ct_decide(&result->trial.judgement, CT_SKIPPED,
                  "several threads have made this assertion with the same clauses, so a "
                  "re-executed program could not tell which of them is meant");
    else if (!start.folder)
        ct_decide(&result->trial.judgement, CT_ERRED,
                  "the folder that the program began in is gone");
    else
        run_fresh(trial, name, &result->trial);
    return false;
}
