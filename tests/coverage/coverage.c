/* Builds counted.c and library.c with --coverage, and holds gcov's counts to their comments. */
#include "support/command.h"
#include "support/scratch.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *compiler;
    const char *flags;
    const char *library;
} build;

static void succeeds(const char *const *argv, const char *observer) {
    process run = process_run((launch){.argv = argv, .environment = WORDS(observer)});
    assert_exit(&run, 0);
    process_free(&run);
}

static void compile(build how) {
    static const char script[] =
        "$1 --coverage $2 -fPIC -I\"$0\"/include -c \"$0\"/tests/coverage/counted.c "
        "\"$0\"/tests/coverage/library.c && $1 --coverage -shared -o library.so library.o && "
        "$1 --coverage $2 -pthread -o counted counted.o ./library.so \"$3\" -Wl,-rpath,\"$4\" -ldl";
    succeeds(WORDS("sh", "-c", script, ROOT, how.compiler, how.flags, how.library, LIBRARY_FOLDER),
             NULL);
}

/* A line is "COUNT:NUMBER:SOURCE". Returns whether it makes a claim. */
static bool check_line(const char *line, bool is_traced) {
    const char *always = strstr(line, "/* runs ");
    const char *claim = always ? always : strstr(line, "/* traced ");
    if (!claim)
        return false;
    long expected = strtol(claim + strcspn(claim, "0123456789"), NULL, 10);
    long count = strtol(line, NULL, 10);
    if (count != expected && (always || is_traced || count != 0))
        fail_msg("wrong count under the %s: %s", is_traced ? "tracer" : "recorder", line);
    return true;
}

static void check_counts(build how, bool is_traced) {
    enum { CLAIMS = 20 };
    const char *const *by_llvm = WORDS("llvm-cov", "gcov", "-t", "counted.gcda", "library.gcda");
    succeeds(WORDS("./counted", how.flags),
             is_traced ? "CRASHTEST_OBSERVER=tracer" : "CRASHTEST_OBSERVER=recorder");
    process gcov = process_run((launch){.argv = by_llvm + (strcmp(how.compiler, "gcc") == 0)});
    assert_exit(&gcov, 0);
    size_t claims = 0;
    for (char *rest = gcov.out, *line; (line = strsep(&rest, "\n"));)
        claims += check_line(line, is_traced);
    assert_int_equal(claims, CLAIMS);
    process_free(&gcov);
    assert_int_equal(unlink("counted.gcda") | unlink("library.gcda"), 0);
}

#define BUILD(name, ...)                                                                           \
    static void name(void **state) {                                                               \
        (void)state;                                                                               \
        const build how = {__VA_ARGS__};                                                           \
        compile(how);                                                                              \
        check_counts(how, true);                                                                   \
        check_counts(how, false);                                                                  \
    }

BUILD(gcc_shared, "gcc", "-O0", SHARED_LIBRARY)
BUILD(gcc_static, "gcc", "-O2", STATIC_LIBRARY)
BUILD(gcc_with_a_link_flag, "gcc", "-O0 -Wl,-u,__gcov_dump", SHARED_LIBRARY)
BUILD(gcc_asan, "gcc", "-O0 -fsanitize=address", SHARED_LIBRARY)
BUILD(clang_shared, "clang", "-O2", SHARED_LIBRARY)
BUILD(clang_static_asan, "clang", "-O0 -fsanitize=address", STATIC_LIBRARY)

static void a_locked_heap_changes_no_verdict(void **state) {
    (void)state;
    compile((build){"gcc", "-O0", SHARED_LIBRARY});
    succeeds(WORDS("./counted", "", "lock-the-heap"), "CRASHTEST_OBSERVER=tracer");
    succeeds(WORDS("./counted", "", "lock-the-heap"), "CRASHTEST_OBSERVER=recorder");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(gcc_shared),
        scratch_test(gcc_static),
        scratch_test(gcc_with_a_link_flag),
        scratch_test(gcc_asan),
        scratch_test(clang_shared),
        scratch_test(clang_static_asan),
        scratch_test(a_locked_heap_changes_no_verdict),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
