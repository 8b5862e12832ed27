#include "library/host.h"

#include "inspect/sanitizers/runtimes.h"
#include "inspect/signals.h"
#include "judge/describe.h"
#include "library/body.h"
#include "observation/annotate.h"
#include "observe/launch/inherited_leaks.h"
#include "run/trial.h"

#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

__attribute__((noinline, no_sanitize("address"))) static void wipe(void) {
    char unused[32 * 1024];
    explicit_bzero(unused, sizeof unused);
}

void ct_wipe_unused_stack(void) {
    if (ct_has_leak_checker())
        wipe();
}

/* What a child leaks that does nothing. Returns true in that child. */
static bool find_inherited_leaks(const ct_plan *plan, ct_observation *first) {
    const ct_trial trial = {&ct_forked_body, .plan = {.reexec = plan->reexec,
                                                      .timeout_ms = plan->timeout_ms,
                                                      .leak_check = CT_LEAKS_ALWAYS}};
    ct_trial_result result = {0};
    if (ct_trial_run(&trial, &result)) {
        /* The first child had none of its observation, whose spare room may hold stale pointers. */
        ct_observation_free(first);
        ct_body_skip();
        return true;
    }
    if (ct_findings_leak(&result.seen.findings))
        first->inherited_leaks = ct_findings_leak(&result.seen.findings)->leaks;
    ct_trial_result_free(&result);
    return false;
}

/* From the rule above its headline to the end of its summary, which is optional. */
static void cut_leak_report(ct_text *text, int process) {
    static const char rule[] = "\n================================";
    char headline[64];
    size_t size =
        (size_t)snprintf(headline, sizeof headline, "==%d==ERROR: LeakSanitizer", process);
    char *start = text->size ? memmem(text->data, text->size, headline, size) : NULL;
    if (!start)
        return;
    char *end = strstr(start, " allocation(s).\n");
    end = end ? strchr(end, '\n') + 1 : start + strlen(start);
    while (start > text->data && strncmp(start, rule, strlen(rule)) != 0)
        start--;
    memmove(start, end, (size_t)(text->data + text->size - end));
    ct_text_truncate(text, text->size - (size_t)(end - start));
}

static void drop_finding(ct_observation *seen, size_t index) {
    ct_finding *findings = seen->findings.items;
    cut_leak_report(&seen->err.text, findings[index].process);
    memmove(findings + index, findings + index + 1,
            (--seen->findings.count - index) * sizeof *findings);
    size_t kept = 0;
    CT_EACH (event, &seen->events) {
        if (event->kind == CT_EVENT_FINDING && event->finding == index)
            continue;
        event->finding -= event->kind == CT_EVENT_FINDING && event->finding > index;
        seen->events.items[kept++] = *event;
    }
    seen->events.count = kept;
}

bool ct_discount_inherited_leaks(const ct_plan *plan, ct_observation *seen) {
    if (!ct_findings_leak(&seen->findings))
        return false;
    if ((plan->reexec || !ct_inherited_leaks_may_change()) && find_inherited_leaks(plan, seen))
        return true;
    for (size_t i = seen->findings.count; i-- > 0;) {
        const ct_finding *finding = &seen->findings.items[i];
        if (!ct_leaks_are_among(&finding->leaks, &seen->inherited_leaks))
            continue;
        /* LeakSanitizer has put its own status in place of the child's. */
        if (finding->process == seen->child && seen->exit_argument >= 0)
            seen->end = (ct_end){CT_END_EXITED, seen->exit_argument};
        drop_finding(seen, i);
    }
    return false;
}

void ct_discount_cmockas_handler(ct_observation *seen) {
    bool has_begun = false;
    for (size_t i = 0; seen->facts.died_in_cmocka && i < seen->findings.count;) {
        const ct_finding *finding = &seen->findings.items[i];
        bool is_unsafe_call = strstr(finding->kind, "signal-unsafe-call");
        has_begun |= is_unsafe_call && finding->is_cmockas_call;
        if (has_begun && is_unsafe_call)
            drop_finding(seen, i);
        else
            i++;
    }
}

/* The folder has two links of its own, and TSan has a thread. */
static bool has_other_threads(void) {
    struct stat threads;
    return stat("/proc/self/task", &threads) == 0 &&
           threads.st_nlink > (ct_linked_runtimes()->tools & CT_TOOL_TSAN ? 4 : 3);
}

void ct_note_idle_tsan(bool expects_finding, ct_observation *seen) {
    const char *options = ct_linked_runtimes()->tools & CT_TOOL_TSAN ? getenv("TSAN_OPTIONS") : "";
    bool allows_threads = options && strstr(options, "die_after_fork");
    if ((ct_linked_runtimes()->tools & CT_TOOL_TSAN) && !seen->findings.count &&
        (expects_finding || allows_threads) && has_other_threads())
        seen->findings_missed =
            "ThreadSanitizer checks nothing in the child of a host with threads, unless that is "
            "re-executed";
}

void ct_suggest_reexec(const ct_observation *seen, bool is_gtest, ct_text *reason) {
    bool has_broken_down = seen->findings.count && !seen->findings.items[0].tool;
    if ((seen->end.how == CT_END_TIMEOUT || has_broken_down) && has_other_threads())
        ct_text_add(reason, ". The host has other threads, which a forked child lacks: try %s",
                    is_gtest ? "--gtest_death_test_style=threadsafe" : "ct_reexec()");
}

static bool mentions(const char *name, const char *part) {
    return name && strstr(name, part);
}

static bool belongs_to_a_test_tool(const ct_location *where) {
    return mentions(where->module, "/libcmocka") || mentions(where->module, "san.so") ||
           mentions(where->function, "OnDeadlySignal") || mentions(where->function, "Catch::") ||
           mentions(where->module, "/libCatch2") || mentions(where->function, "doctest::");
}

void ct_mention_dropped_handler(ct_observation *seen, int signo, ct_text *reason) {
    struct sigaction action;
    if (sigaction(signo, NULL, &action) != 0 || action.sa_handler == SIG_DFL ||
        action.sa_handler == SIG_IGN)
        return;
    ct_place handler = {.pc = (uintptr_t)action.sa_handler};
    ct_place *places[] = {&handler};
    ct_annotate_these(seen, places, 1);
    if (belongs_to_a_test_tool(&handler.where))
        return;
    ct_text_add(reason, ". The host's %s handler, ", ct_signal_name(signo).text);
    ct_describe_place(reason, &handler);
    ct_text_add(reason, ", was dropped in the child: add ct_keep_handlers() to keep it");
}

const char *ct_premature_exit_file(void) {
    const char *path = getenv("TEST_PREMATURE_EXIT_FILE");
    return path && access(path, F_OK) == 0 ? path : NULL;
}

void ct_restore_premature_exit_file(const char *path) {
    if (path)
        (void)mknod(path, S_IFREG | DEFFILEMODE, 0);
}
