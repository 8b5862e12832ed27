/* Usage: matrix COMPILER [TEST]. Builds a user's code under each sanitizer, but not the library. */
#include "sanitizers/trials.h"
#include "support/command.h"
#include "support/scratch.h"

#include <crashtest/crashtest.h>

#include <stdio.h>
#include <string.h>

#define HOST_SOURCES "\"$0\"/tests/sanitizers/host/*.c \"$0\"/tests/support/match.c -lcmocka"
#define WITH_LIBRARY " \"$1\" -Wl,-rpath,\"$2\""
#define STRAY " \"$0\"/tests/sanitizers/stray.c "
#define SURVIVOR " \"$0\"/tests/sanitizers/survivor.c "

#define HEARD "^unexpected finding: UndefinedBehaviorSanitizer"
#define MISSED "may have been missed, because this UBSan is heard only on stderr"

static const char *compiler;

static void compile(const char *flags, const char *rest) {
    char script[1024];
    (void)snprintf(script, sizeof script,
                   "%s -g -O1 -pthread -D_GNU_SOURCE -I\"$0\"/include -I\"$0\"/harness "
                   "-I\"$0\"/tests %s %s -ldl",
                   compiler, flags, rest);
    process run = process_run((launch){
        .argv = WORDS("sh", "-c", script, ROOT, LIBRARY, LIBRARY_FOLDER, COMMAND_WITHOUT_BUGS)});
    assert_exit(&run, 0);
    process_free(&run);
}

static void try_build(const char *flags) {
    compile(flags, "-o host " HOST_SOURCES WITH_LIBRARY);
    try_host("./host", flags, !strstr(flags, "undefined"));
    compile(flags, "-o command \"$0\"/harness/checks/sanitizer/canary_bugs.c \"$3\"");
    try_canaries("./command", flags);
}

static bool is_gcc(void) {
    return strcmp(compiler, "gcc") == 0;
}

#define BUILD(name, flags)                                                                         \
    static void name(void **state) {                                                               \
        (void)state;                                                                               \
        try_build(flags);                                                                          \
    }

BUILD(asan, "-fsanitize=address")
BUILD(ubsan, "-fsanitize=undefined")
BUILD(ubsan_without_recovery, "-fsanitize=undefined -fno-sanitize-recover=all")
BUILD(ubsan_with_traps, "-fsanitize=undefined -fsanitize-undefined-trap-on-error")
BUILD(asan_and_ubsan, "-fsanitize=address,undefined")
BUILD(tsan, "-fsanitize=thread")
BUILD(lsan, "-fsanitize=leak")

static void msan(void **state) {
    (void)state;
    if (is_gcc())
        skip();
    try_build("-fsanitize=memory");
}

static void assert_stray_gets(const char *library, const char *variable, const char *reason) {
    static const char *const observers[] = {"CRASHTEST_OBSERVER=tracer",
                                            "CRASHTEST_OBSERVER=recorder"};
    for (size_t i = 0; i < 2; i++) {
        process run = process_run((launch){.argv = WORDS("./stray", library),
                                           .environment = WORDS(observers[i], variable)});
        assert_exit(&run, 0);
        assert_matches(run.out, reason);
        process_free(&run);
    }
}

static void a_ubsan_that_cannot_be_redirected(void **state) {
    (void)state;
    compile(is_gcc() ? "-fsanitize=undefined -static-libubsan"
                     : "-fsanitize=undefined -fsanitize-minimal-runtime",
            "-o stray" STRAY WITH_LIBRARY);
    assert_stray_gets(NULL, NULL, HEARD);
    /* The tracer's breakpoint still redirects gcc's. */
    assert_stray_gets(NULL, "STRAY_CLOSES_STDERR=1", is_gcc() ? HEARD "|" MISSED : MISSED);
}

static void a_ubsan_that_the_child_loads(void **state) {
    (void)state;
    if (!is_gcc())
        skip();
    compile("-fsanitize=undefined -shared -fPIC", "-o late.so" STRAY);
    compile("", "-o stray" STRAY WITH_LIBRARY);
    assert_stray_gets("./late.so", NULL, HEARD);
    assert_stray_gets(NULL, "STRAY_LOADS=./late.so", HEARD);
    assert_stray_gets("./late.so", "STRAY_CLOSES_STDERR=1", MISSED);
}

static void assert_survivor_gets(const char *options, int verdict, const char *reason) {

    process run = process_run((launch){.argv = WORDS("./survivor"), .environment = WORDS(options)});
    assert_exit(&run, verdict);
    assert_matches(run.out, reason);
    process_free(&run);
}

static void only_a_finding_that_is_sure_to_be_fatal_ends_the_child(void **state) {
    (void)state;
    compile("-fsanitize=address -fsanitize-recover=address", "-o survivor" SURVIVOR WITH_LIBRARY);
    assert_survivor_gets("ASAN_OPTIONS=halt_on_error=0", CT_FAIL, "its body returned");
    assert_survivor_gets("ASAN_OPTIONS=abort_on_error=1", CT_FAIL, "exited with status 0");
    /* Only a child that is ended early beats the timeout. */
    assert_survivor_gets("ASAN_OPTIONS=sleep_before_dying=1000", CT_PASS,
                         "ended at that fatal finding");
}

static void reading_symbols_spares_the_hosts_leak_check(void **state) {
    (void)state;
    compile("-fsanitize=address", "-o host \"$0\"/tests/sanitizers/thread_locals.c" WITH_LIBRARY);
    process run = process_run((launch){.argv = WORDS("./host")});
    assert_exit(&run, 0);
    process_free(&run);
}

int main(int count, char **words) {
    compiler = count > 1 ? words[1] : "gcc";
    if (count > 2)
        cmocka_set_test_filter(words[2]);
    const struct CMUnitTest tests[] = {
        scratch_test(asan),
        scratch_test(ubsan),
        scratch_test(ubsan_without_recovery),
        scratch_test(ubsan_with_traps),
        scratch_test(asan_and_ubsan),
        scratch_test(tsan),
        scratch_test(lsan),
        scratch_test(msan),
        scratch_test(a_ubsan_that_cannot_be_redirected),
        scratch_test(a_ubsan_that_the_child_loads),
        scratch_test(only_a_finding_that_is_sure_to_be_fatal_ends_the_child),
        scratch_test(reading_symbols_spares_the_hosts_leak_check),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
