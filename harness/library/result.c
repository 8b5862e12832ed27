#include "library/result.h"

#include "base/lock.h"
#include "base/msan.h"
#include "base/pages.h"
#include "judge/explain.h"
#include "observation/annotate.h"

#include <stdio.h>

/* Keeps every result reachable in a child, where LeakSanitizer cannot see the other threads. */
CT_WRITTEN_IN_EACH_RUN static LIST_HEAD(, ct_result) live = LIST_HEAD_INITIALIZER(live);

static ct_result no_memory = {.trial.judgement = {.verdict = CT_ERRED, .reason = {.failed = true}}};

ct_result *ct_result_new(void) {
    ct_result *result = calloc(1, sizeof *result);
    if (result)
        LIST_INSERT_HEAD(&live, result, neighbours);
    return result;
}

ct_result *ct_result_seal(ct_result *result) {
    if (!result)
        return &no_memory;
    ct_judgement_seal(&result->trial.judgement);
    return result;
}

void ct_result_free(ct_result *result) {
    if (!result || result == &no_memory)
        return;
    ct_lock();
    LIST_REMOVE(result, neighbours);
    ct_trial_result_free(&result->trial);
    ct_text_free(&result->brief);
    free(result);
    ct_unlock();
}

static const char *hand_over(const char *bytes, size_t size) {
    ct_msan_mark_written(bytes, size + 1);
    return bytes;
}

static const char *hand_over_string(const char *string) {
    if (!string)
        return NULL;
    ct_msan_enter_harness();
    size_t size = strlen(string);
    ct_msan_leave_harness();
    return hand_over(string, size);
}

ct_verdict ct_result_verdict(const ct_result *result) {
    static const ct_verdict verdicts[] = {[CT_UNDECIDED] = CT_ERROR,
                                          [CT_PASSED] = CT_PASS,
                                          [CT_FAILED] = CT_FAIL,
                                          [CT_SKIPPED] = CT_SKIP,
                                          [CT_ERRED] = CT_ERROR};
    return verdicts[result->trial.judgement.verdict];
}

const char *ct_result_reason(const ct_result *result) {
    const ct_text *reason = &result->trial.judgement.reason;
    return reason->failed ? "out of memory" : hand_over(ct_text_string(reason), reason->size);
}

static void write_brief(ct_result *result) {
    ct_observation *seen = &result->trial.seen;
    const char *reason = ct_result_reason(result);
    const char *verbose = getenv("CRASHTEST_VERBOSE");
    size_t size = result->headline_size ? result->headline_size : strlen(reason);
    ct_text_add(&result->brief, "%.*s\n", (int)size, reason);
    ct_annotate_places(seen);
    ct_explain_death_test(&result->brief, seen,
                          result->style |
                              (verbose && !strcmp(verbose, "1") ? CT_EXPLAIN_FULLY : 0));
}

const char *ct_result_brief(const ct_result *result) {
    if (!result->headline_size && !(result->style & CT_EXPLAIN_AS_GTEST))
        return ct_result_reason(result);
    ct_msan_enter_harness();
    ct_lock();
    if (!result->brief.size)
        write_brief((ct_result *)result);
    ct_unlock();
    ct_msan_leave_harness();
    return result->brief.failed ? ct_result_reason(result)
                                : hand_over(result->brief.data, result->brief.size);
}

static const ct_fault *fault_of(const ct_result *result) {
    static const ct_fault none;
    return result->fault ? result->fault : &none;
}

int ct_result_signal(const ct_result *result) {
    return fault_of(result)->signo;
}

int ct_result_code(const ct_result *result) {
    return fault_of(result)->code;
}

void *ct_result_address(const ct_result *result) {
    return (void *)fault_of(result)->address;
}

void *ct_result_pc(const ct_result *result) {
    return (void *)fault_of(result)->at.pc;
}

/* The names are a cache, filled in on first use, so the result is still const to its user. */
static ct_location location_of(const ct_result *result) {
    ct_place *place = (ct_place *)ct_fault_place(fault_of(result));
    ct_msan_enter_harness();
    ct_lock();
    if (place->pc)
        ct_annotate_these((ct_observation *)&result->trial.seen, &place, 1);
    ct_location where = place->where;
    ct_unlock();
    ct_msan_leave_harness();
    return where;
}

const char *ct_result_function(const ct_result *result) {
    ct_location where = location_of(result);
    return hand_over_string(where.inlined ? where.inlined : where.function);
}

const char *ct_result_file(const ct_result *result) {
    return hand_over_string(location_of(result).file);
}

int ct_result_line(const ct_result *result) {
    return location_of(result).line;
}

int ct_result_killed_by(const ct_result *result) {
    return result->trial.seen.end.how == CT_END_KILLED ? result->trial.seen.end.value : 0;
}

int ct_result_exit_status(const ct_result *result) {
    return result->trial.seen.end.how == CT_END_EXITED ? result->trial.seen.end.value : -1;
}

const char *ct_result_stdout(const ct_result *result) {
    return hand_over(ct_text_string(&result->trial.seen.out.text),
                     result->trial.seen.out.text.size);
}

size_t ct_result_stdout_size(const ct_result *result) {
    return result->trial.seen.out.text.size;
}

const char *ct_result_stderr(const ct_result *result) {
    return hand_over(ct_text_string(&result->trial.seen.err.text),
                     result->trial.seen.err.text.size);
}

size_t ct_result_stderr_size(const ct_result *result) {
    return result->trial.seen.err.text.size;
}

static const ct_finding *finding_of(const ct_result *result, size_t index) {
    CT_EACH (finding, &result->trial.seen.findings)
        if ((!finding->signo || result->lists_signal_reports) && index-- == 0)
            return finding;
    return NULL;
}

const char *ct_result_finding_tool(const ct_result *result, size_t index) {
    const ct_finding *finding = finding_of(result, index);
    return finding ? hand_over_string(ct_finding_tool_name(finding)) : NULL;
}

const char *ct_result_finding_kind(const ct_result *result, size_t index) {
    const ct_finding *finding = finding_of(result, index);
    return finding ? hand_over_string(finding->kind) : NULL;
}

/* A child that was ended at its finding never said where that was. */
static void locate_by_pc(ct_observation *seen, ct_finding *finding) {
    ct_place place = {.pc = ct_finding_pc(finding), .is_after = true};
    ct_place *places[] = {&place};
    const ct_location *where = &place.where;
    if (finding->location[0] || !place.pc || ct_annotate_these(seen, places, 1) || !where->function)
        return;
    const char *function = where->inlined ? where->inlined : where->function;
    if (where->file)
        (void)snprintf(finding->location, sizeof finding->location, "%s %s:%d", function,
                       where->file, where->line);
    else
        (void)snprintf(finding->location, sizeof finding->location, "%s", function);
}

const char *ct_result_finding_location(const ct_result *result, size_t index) {
    const ct_finding *finding = finding_of(result, index);
    if (!finding)
        return NULL;
    ct_msan_enter_harness();
    ct_lock();
    locate_by_pc((ct_observation *)&result->trial.seen, (ct_finding *)finding);
    ct_unlock();
    ct_msan_leave_harness();
    return hand_over_string(finding->location);
}
