/* Each standing rule fails every case of two modes. The command lists the cases, so a new check is
 * covered as soon as it is added. */
#include "support/command.h"
#include "support/wrappers.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#define MODES ("--mode=" MODE_DIVIDE ",sigsegv")

typedef struct {
    const char *subject; /* from subjects/rule_breakers.c */
    const char *words;   /* which the reason or the detail has */
} rule;

static const rule rules[] = {
    {"hangs", "hang"},
    {"loops", ""},
    {"recurses", ""},
    {"resumes_at_nothing", "wild jump"},
    {"crashes", "its own fault"},
    {"overflows_an_int", ""},
#ifdef UBSAN_IS_HEARD_ON_STDERR
    {"prints_a_finding", ""},
#endif
};

/* The verdicts that are right besides a failure. */
static const struct {
    const char *name;
    const char *verdict;
    const char *words;
} exceptions[] = {
    /* The new thread has no alternate stack, so no handler runs. */
    {"sigsegv/thread-stack-overflow", "pass", ""},
    /* These look at masks, stacks and actions, and run no handler. */
    {"/thread-masks", "pass", "no thread"},
    {"/thread-stacks", "skip", "needs --thread-init"},
    {"/uninstall", "skip", "needs --uninstall"},
    {"/after-dlclose", "pass", "stays mapped"},
    /* It blames only what a signal during the install adds. */
    {"/install-race", "skip", "does so anyway"},
    /* This machine or build cannot make the fault, or cannot see the handler. */
    {"sigsegv/pkey", "skip", "protection key"},
#ifdef __aarch64__
    {"sigsegv/misaligned-sse", "skip", "AArch64"},
    {"/pointer-auth", "skip", "pointer-auth"},
    {"sigsegv/tag-mismatch", "skip", "no memory tagging"},
#endif
    {"sigsegv/heap-locked", "skip", "a sanitizer replaces the allocator"},
};

static bool is_right(const json_t *item, const rule *broken) {
    const char *verdict = string_at(item, "verdict");
    const char *reason = string_at(item, "reason");
    /* It only sends signals, and returning from one of those is no loop. */
    if (strstr(string_at(item, "name"), "/install-race") && strcmp(broken->subject, "loops") == 0 &&
        strcmp(verdict, "pass") == 0)
        return true;
    if (fnmatch(WRAPPED_CASES, string_at(item, "name"), FNM_EXTMATCH) == 0 &&
        strcmp(verdict, "skip") == 0 && strstr(reason, WRAPPED_REASON))
        return true;
    for (size_t i = 0; i < sizeof exceptions / sizeof *exceptions; i++)
        if (strstr(string_at(item, "name"), exceptions[i].name) &&
            strcmp(verdict, exceptions[i].verdict) == 0 && strstr(reason, exceptions[i].words))
            return true;
    return strcmp(verdict, "fail") == 0 &&
           (strstr(reason, broken->words) || strstr(string_at(item, "detail"), broken->words));
}

static json_t *audit(const rule *broken, const char *suffix, const char *selection) {
    char handler[sizeof BUILT + 128];
    (void)snprintf(handler, sizeof handler, "--handler=%s/rule_breakers.so:%s%s", BUILT,
                   broken->subject, suffix);
    process run = crashtest(handler, MODES, selection, "--timeout=2", "--format=json");
    json_t *report = report_parse(run.out);
    process_free(&run);
    return report;
}

/* reinstall blames only what a second install adds, so it gets a subject of its own. */
static void every_case_fails(void **state) {
    const rule *broken = *state;
    json_t *at_once = audit(broken, "", "--skip=*/reinstall");
    json_t *reinstalled = audit(broken, "_once_reinstalled", "--filter=*/reinstall");
    process list = crashtest("list", MODES);
    assert_matches(list.out, MODE_DIVIDE "/");
    assert_matches(list.out, "sigsegv/");
    int wrong = 0;
    char *rest = NULL;
    for (char *name = strtok_r(list.out, "\n", &rest); name; name = strtok_r(NULL, "\n", &rest)) {
        name[strcspn(name, " ")] = '\0';
        const json_t *item = report_case(strstr(name, "/reinstall") ? reinstalled : at_once, name);
        if (is_right(item, broken))
            continue;
        print_error("%s: %s: %s\n", name, string_at(item, "verdict"), string_at(item, "reason"));
        wrong++;
    }
    process_free(&list);
    json_decref(reinstalled);
    json_decref(at_once);
    assert_int_equal(wrong, 0);
}

int main(void) {
    enum { COUNT = sizeof rules / sizeof *rules };
    struct CMUnitTest tests[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        tests[i] = (struct CMUnitTest){.name = rules[i].subject,
                                       .test_func = every_case_fails,
                                       .initial_state = (void *)&rules[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
