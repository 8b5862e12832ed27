/* What is known about the handlers of four real libraries, from watching them with other tools. */
#include "support/command.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *name;
    const char *verdict;
    const char *pattern;
} fact;

typedef struct {
    const char *example;
    const char *function;
    const char *package;
    const char *release; /* another may behave differently */
    fact facts[8];
} library;

// clang-format off
#define NEVER_CHAINS {"sigsegv/chain-siginfo", "fail", "never called"}
#define REPORTS_OVERFLOW {"sigsegv/overflow-handled", "pass", "ran on the overflow"}
#define DIES_BY_THE_SIGNAL {"sigsegv/chain-default", "pass", "by the original SIGSEGV"}
#define LOSES_SIGINFO {"sigsegv/keeps-siginfo", "fail", "SI_[A-Z]* in place of SIGSEGV SEGV_MAPERR"}
#define SURVIVES_THE_HEAP_LOCK {"sigsegv/heap-locked", "pass", "killed by SIGSEGV"}

static const library libraries[] = {
    {"abseil", "install", "libabsl-dev", "20220623.", {
        NEVER_CHAINS, REPORTS_OVERFLOW, DIES_BY_THE_SIGNAL, LOSES_SIGINFO, SURVIVES_THE_HEAP_LOCK,
        {"sigsegv/safe-calls", "fail", "snprintf[a-z_]* from libabsl"}}},
    {"abseil", "install_chaining", "libabsl-dev", "20220623.", {
        {"sigsegv/chain-plain", "pass", "ran once"},
        {"sigsegv/chain-siginfo", "fail", "SI_TKILL in place of"},
        {"sigsegv/reinstall", "fail", "only after a second install"}}},
    {"glog", "install", "libgoogle-glog-dev", "0.6.", {
        NEVER_CHAINS, DIES_BY_THE_SIGNAL, LOSES_SIGINFO, SURVIVES_THE_HEAP_LOCK,
        {"sigsegv/overflow-handled", "fail", "never ran"},
        {"sigsegv/safe-calls", "fail", "pthread_mutex_lock from .*dl_iterate_phdr from"}}},
    {"backward-cpp", "install", "libbackward-cpp-dev", "1.6-", {
        NEVER_CHAINS, REPORTS_OVERFLOW, DIES_BY_THE_SIGNAL, LOSES_SIGINFO,
        {"sigsegv/heap-locked", "fail", "deadlocked"},
        {"sigsegv/safe-calls", "fail", "malloc from .*fwrite from"}}},
    {"libsigsegv", "install", "libsigsegv-dev", "2.14-", {
        NEVER_CHAINS, REPORTS_OVERFLOW, DIES_BY_THE_SIGNAL, SURVIVES_THE_HEAP_LOCK,
        {"sigsegv/keeps-siginfo", "pass", "by the original SIGSEGV SEGV_MAPERR"},
        {"sigsegv/safe-calls", "pass", "calls nothing"},
        {"sigsegv/sent", "fail", "swallowed"}}},
};
// clang-format on

static bool is_the_known_release(const library *subject) {
    process query = process_run(
        (launch){.argv = WORDS("dpkg-query", "--show", "-f=${Version}", subject->package)});
    bool known = strncmp(query.out, subject->release, strlen(subject->release)) == 0;
    process_free(&query);
    return known;
}

static void check_fact(const char *handler, const fact *known) {
    process run = crashtest(handler, "--filter", known->name, "--timeout=60", "--format=json");
    json_t *report = report_parse(run.out);
    const json_t *item = report_case(report, known->name);
    /* backward-cpp's handler allocates, which TSan reports, and MSan cannot follow its strings. */
    if (IF_WRAPPED(strstr(handler, "libbackward"), NULL) && !strstr(known->name, "heap-locked"))
        assert_verdict(item, "fail", "^unexpected finding: " IF_TSAN("Thread", "Memory"));
    else if (!strstr(string_at(item, "reason"), "a sanitizer replaces the allocator"))
        assert_verdict(item, known->verdict, known->pattern);
    json_decref(report);
    process_free(&run);
}

static void check_library(void **state) {
    const library *subject = *state;
    char path[PATH_MAX];
    char handler[2 * PATH_MAX];
    (void)snprintf(path, sizeof path, EXAMPLES "/%s/lib%s_subject.so", subject->example,
                   subject->example);
    if (access(path, F_OK) != 0 || !is_the_known_release(subject))
        skip();
    (void)snprintf(handler, sizeof handler, "--handler=%s:%s", path, subject->function);
    for (const fact *known = subject->facts; known->name; known++)
        check_fact(handler, known);
}

/* The backtrace of the first failure loads libunwind, which glog uses too. */
static void a_case_is_not_changed_by_the_one_before(void **state) {
    (void)state;
    if (access(EXAMPLES "/glog/libglog_subject.so", F_OK) != 0)
        skip();
    process run = crashtest(("--handler=" EXAMPLES "/glog/libglog_subject.so:install"), "--jobs=1",
                            "--filter=sigsegv/safe-calls", "--filter=sigsegv/heap-locked");
    assert_matches(run.out, "PASS +sigsegv/heap-locked|heap-locked +a sanitizer replaces");
    process_free(&run);
}

int main(void) {
    enum { COUNT = sizeof libraries / sizeof *libraries };
    struct CMUnitTest tests[COUNT + 1] = {
        [COUNT] = cmocka_unit_test(a_case_is_not_changed_by_the_one_before)};
    for (size_t i = 0; i < COUNT; i++)
        tests[i] = (struct CMUnitTest){.name = libraries[i].example,
                                       .test_func = check_library,
                                       .initial_state = (void *)&libraries[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
