/* Usage: host FLAGS GROUP..., where FLAGS are those that it was compiled with. */
#include "bugs.h"
#include "host.h"

build_facts build;
ct_result *latest;

void check_result(ct_result *result, ct_verdict verdict, const char *pattern, const char *file,
                  int line) {
    ct_result_free(latest);
    latest = result;
    if (ct_result_verdict(result) != verdict) {
        printf("expected verdict %d, not %d: %s\n", verdict, ct_result_verdict(result),
               ct_result_reason(result));
        _fail(file, line);
    }
    check_match(ct_result_reason(result), pattern, true, file, line);
}

void skip_unless(bool condition) {
    if (!condition)
        skip();
}

void execute_self(const char *word) {
    execl(build.path, build.path, build.flags, word, NULL);
}

static void learn_build(const char *path, const char *flags) {
    const char *observer = getenv("CRASHTEST_OBSERVER");
    build = (build_facts){.asan = strstr(flags, "address"),
                          .lsan = strstr(flags, "address") || strstr(flags, "leak"),
                          .msan = strstr(flags, "memory"),
                          .tsan = strstr(flags, "=thread"),
                          .ubsan_traps = strstr(flags, "trap"),
                          .is_recorded = observer && strcmp(observer, "recorder") == 0,
                          .path = path,
                          .flags = flags};
    build.ubsan = strstr(flags, "undefined") && !build.ubsan_traps;
    build.ubsan_recovers = build.ubsan && !strstr(flags, "no-sanitize-recover");
}

/* The last three are for the bodies that execute this program. */
static int run(const char *word) {
    bug bugs[BUG_LIMIT];
    if (strcmp(word, "clean") == 0)
        return test_clean();
    if (strcmp(word, "findings") == 0)
        return test_findings();
    if (strcmp(word, "leaks") == 0)
        return test_leaks();
    if (strcmp(word, "locations") == 0)
        return test_locations();
    if (strcmp(word, "commit-bug") == 0 && reported_bugs(bugs))
        bugs[0].commit();
    else if (strcmp(word, "commit-leak") == 0)
        leak(24);
    else if (strcmp(word, "commit-fault") == 0)
        store_to_null();
    else
        return 1;
    return 0;
}

int main(int count, char **words) {
    if (count < 2)
        return 2;
    learn_build(words[0], words[1]);
    int failures = 0;
    for (int i = 2; i < count; i++)
        failures += run(words[i]);
    ct_result_free(latest);
    return failures > 0;
}
