/* The checks that steer their subject, on programs that are wrong in just one way. */
#include "command/expectation.h"
#include "programs/runs.h"

#include <dlfcn.h>
#include <stdbool.h>

#define DEADLOCKED "^hang: .* deadlocked"

// clang-format off
static const expectation of_programs[] = {
    {"recovery:spoils_errno", "sigsegv/errno", "fail", "left errno at 9 \\(EBADF\\)"},
    {"recovery:logs_without_saving_errno", MODE_DIVIDE "/errno", "fail", "stdout and stderr closed"},
    {BY_PROCESSOR("threads:shares_the_length", "threads:shares_the_pc"), MODE_DIVIDE "/two-threads", "fail", "^wild jump"},
    {"threads:keeps_a_mutex", MODE_DIVIDE "/two-threads", "fail", DEADLOCKED},
    {"threads:waits_for_the_other", "sigsegv/two-threads", "fail", DEADLOCKED},
    {"right:parks_later_threads", "sigill/two-threads", "pass", "neither hang"},
    {"calls:allocates", "sigsegv/heap-locked", "fail", DEADLOCKED},
    {"helpers:hands_over_by_semaphore", "sigsegv/heap-locked", "pass", "killed by SIGSEGV"},
    {"stacks:outgrows_sigstksz", "sigsegv/altstack-size", "fail", "has (8192|16384) bytes"},
    {"stacks:has_no_stack", "sigsegv/altstack-size", "skip", "no alternate stack"},
    {"registers:zeroes_" BY_PROCESSOR("rcx", "x0"), MODE_DIVIDE "/registers", "fail", "changed (rcx|x0)"},
    {"advance:misses_unprefixed", MODE_DIVIDE "/advance", "fail", "encodings do not resume"},
    {"right:claims_nothing", MODE_DIVIDE "/advance", "skip", "steps over none of the [0-9]"},

    {"conduct:hangs", "sigsegv/null-write", "fail", DEADLOCKED},
    {"conduct:spins", "sigsegv/null-write", "fail", DEADLOCKED},
    {"helpers:waits_for_a_poller", "sigsegv/null-write", "fail", DEADLOCKED},
    {"helpers:waits_for_a_sleeper", "sigsegv/null-write", "pass", "killed by SIGSEGV"},
    {"helpers:waits_for_an_alarm", "sigsegv/null-write", "pass", "killed by SIGALRM"},
};

static const expectation of_both[] = {
    {"helpers:allocates_to_mend_a_page", "sigsegv/safe-calls", "fail", "malloc from .* subject's own SIGSEGV"},
    {"helpers:mends_a_page", "sigsegv/safe-calls", "pass", "calls nothing"},
    {"helpers:hands_over_by_semaphore", "sigill/safe-calls", "fail", "malloc from .* thread that it waits for"},
    {"helpers:hands_over_by_pipe", "sigill/safe-calls", "fail", "malloc from .* thread that it waits for"},
    {"helpers:hands_over_by_epoll", "sigill/safe-calls", "fail", "malloc from .* thread that it waits for"},
    {"helpers:hands_over_safe_work", "sigill/safe-calls", "pass", "calls nothing"},
    {"helpers:defers_its_work", "sigill/safe-calls", "pass", "calls nothing"},
    {"helpers:has_a_busy_bystander", "sigill/safe-calls", "pass", "calls nothing"},
};
// clang-format on

static void what_a_program_lacks_is_named(void **state) {
    (void)state;
    static const char *const rows[][2] = {
        {"--filter=sigsegv/errno", "no __errno_location to call: it is linked statically"},
        {"--filter=sigsegv/two-threads", "no pthread_create to call"},
        {"--filter=sigsegv/heap-locked", "no malloc to call"},
        {"--filter=sigabrt/assert", "no __assert_fail to call"},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        assert_command(SKIPPED, rows[i][1], rows[i][0], ON_MARKER, "--", STRIPPED_ACTOR,
                       "handle=abort", "say=READY", "idle");
    assert_command(SKIPPED, "no __assert_fail", "run", "--crash=assert", "--expect-death",
                   ON_MARKER, "--", STRIPPED_ACTOR, "say=READY", "idle");
    assert_command(SKIPPED, "allocator is not glibc's", "--filter=sigsegv/heap-locked", ON_MARKER,
                   "--", (PROGRAMS "/asan"), "say=READY", "idle");
}

static void the_c_library_itself_aborts(void **state) {
    (void)state;
    static const char *const rows[][2] = {
        {"--crash=assert", "--expect-stderr=Assertion .invariant_holds. failed"},
        {"--crash=double-free", "--expect-stderr=double free"},
        {"--crash=stack-smash", "--expect-stderr=stack smashing detected"},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        assert_command(PASSES, "SIGABRT", "run", rows[i][0], rows[i][1], ON_MARKER, "--", HOST);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_a_program_lacks_is_named),
        cmocka_unit_test(the_c_library_itself_aborts),
    };
    /* A library runs under this build's sanitizer, which has its own say on a handler's calls. */
    bool is_plain = !dlsym(RTLD_DEFAULT, "__sanitizer_set_report_path");
    return RUN_EXPECTATIONS_IN(HOST, of_programs) | RUN_EXPECTATIONS_IN(HOST, of_both) |
           (is_plain && RUN_EXPECTATIONS(of_both)) | cmocka_run_group_tests(tests, NULL, NULL);
}
