#include "sanitizers/trials.h"

#include "support/command.h"
#include "support/scratch.h"

#include <stdio.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof(array)[0])

static process run_with(const char *observer, const char *options, const char *const *argv) {
    static const char *const tools[] = {"ASAN", "LSAN", "MSAN", "TSAN", "UBSAN"};
    char settings[COUNT(tools) + 1][128];
    const char *environment[COUNT(settings) + 1] = {0};
    for (size_t i = 0; i < COUNT(settings); i++) {
        if (i < COUNT(tools))
            (void)snprintf(settings[i], sizeof settings[i], "%s_OPTIONS=%s", tools[i], options);
        else
            (void)snprintf(settings[i], sizeof settings[i], "CRASHTEST_OBSERVER=%s", observer);
        environment[i] = settings[i];
    }
    return process_run((launch){.argv = argv, .environment = environment});
}

static void host_passes(const char *observer, const char *options, const char *const *argv) {
    size_t files = scratch_count();
    process host = run_with(observer, options, argv);
    if (host.exit_status != 0)
        print_error("with the %s and %s:\n", observer, options);
    assert_exit(&host, 0);
    assert_int_equal(scratch_count(), files);
    process_free(&host);
}

void try_host(const char *host, const char *flags, bool with_leaks) {
    const char *leaks = with_leaks ? "leaks" : NULL;
    host_passes("tracer", "symbolize=0", WORDS(host, flags, "clean", leaks));
    host_passes("recorder", "symbolize=0", WORDS(host, flags, "clean", "findings", leaks));
    host_passes("tracer", "symbolize=0:log_path=log:handle_segv=2:color=always",
                WORDS(host, flags, "clean", "findings"));
    host_passes("tracer", "symbolize=1", WORDS(host, flags, "locations"));
}

typedef struct {
    const char *name;
    const char *flag, *other_flag;
    const char *silencer;
} canary;

static const canary canaries[] = {
    {"sanitizer/heap-overflow", "address", NULL, "poison_heap=0"},
    {"sanitizer/use-after-free", "address", NULL, "poison_heap=0"},
    {"sanitizer/leak", "address", "leak", "detect_leaks=0"},
    {"sanitizer/signed-overflow", "undefined", NULL, "suppressions=ubsan.txt"},
    {"sanitizer/divide-by-zero", "undefined", NULL, "suppressions=ubsan.txt"},
    {"sanitizer/data-race", "thread", NULL, "report_bugs=0"},
    {"sanitizer/uninitialised-read", "memory", NULL, "poison_in_malloc=0:poison_in_free=0"},
};

static bool is_present(const canary *bird, const char *flags) {
    return !strstr(flags, "trap") &&
           (strstr(flags, bird->flag) || (bird->other_flag && strstr(flags, bird->other_flag)));
}

/* It reads the console's form, because MSan cannot follow jansson. */
static void assert_canary(const char *command, const canary *bird, const char *observer,
                          const char *options, const char *verdict, const char *pattern) {
    char filter[64];
    (void)snprintf(filter, sizeof filter, "--filter=%s", bird->name);
    process run = run_with(observer, options, WORDS(command, filter, "--timeout=120"));
    char line[128];
    (void)snprintf(line, sizeof line, "^%s +%s [^\n]*%s", verdict, bird->name, pattern);
    assert_matches(run.out, line);
    process_free(&run);
}

void try_canaries(const char *command, const char *flags) {
    write_file("ubsan.txt", "signed-integer-overflow:*\ninteger-divide-by-zero:*\n");
    for (const canary *bird = canaries; bird < canaries + COUNT(canaries); bird++) {
        if (!is_present(bird, flags))
            continue;
        assert_canary(command, bird, "tracer", "symbolize=0", "PASS", "Sanitizer reported");
        assert_canary(command, bird, "recorder", "symbolize=0", "PASS", "Sanitizer reported");
        /* A check that cannot recover cannot be suppressed, and ASan rejects UBSan's file. */
        bool is_ubsan = strcmp(bird->flag, "undefined") == 0;
        if (!is_ubsan || (!strstr(flags, "no-sanitize-recover") && !strstr(flags, "address")))
            assert_canary(command, bird, "tracer", bird->silencer, "FAIL", "there was none");
    }
}

void try_absent_canaries(const char *command, const char *flags) {
    for (const canary *bird = canaries; bird < canaries + COUNT(canaries); bird++)
        if (!is_present(bird, flags))
            assert_canary(command, bird, "tracer", "", "SKIP", "this build has no");
}
