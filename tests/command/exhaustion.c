/* Running out of something is an error with its cause, and never another verdict. */
#include "support/command.h"
#include "support/scratch.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define under(limit, ...)                                                                          \
    process_run((launch){.argv = WORDS("prlimit", limit, CRASHTEST, __VA_ARGS__)})

/* Through a pipe, since the limit also holds for the files that keep a process's output. */
#define without_room(...)                                                                          \
    process_run(                                                                                   \
        (launch){.argv = WORDS("bash", "-o", "pipefail", "-c",                                     \
                               "prlimit --fsize=0 \"$@\" 2>&1 | cat", "bash", __VA_ARGS__)})

/* The runtimes of sanitizers and of coverage need threads, files and address space of their own. */
static void need_plain_build(void) {
    if (strstr(BUILD_FLAGS, "-fsanitize") || strstr(BUILD_FLAGS, "cover") ||
        strstr(BUILD_FLAGS, "profile"))
        skip();
}

static void assert_ends(process run, int status, const char *pattern) {
    assert_exit(&run, status);
    assert_matches(*run.out ? run.out : run.err, pattern);
    process_free(&run);
}

static void write_suite(void) {
    write_file("suite.yaml",
               "scenarios: [{name: a, command: [\"true\"], expect-exit: 0, requires: seccomp}]");
}

static void few_descriptors_never_change_a_verdict(void **state) {
    (void)state;
    need_plain_build();
    int status = 3;
    for (int count = 8; status == 3; count++) {
        char limit[32];
        assert_in_range(count, 0, 64);
        (void)snprintf(limit, sizeof limit, "--nofile=%d", count);
        process run =
            under(limit, "run", "--expect-function=kill", "--", "bash", "-c", "kill -SEGV $$");
        status = run.exit_status;
        assert_ends(run, status ? 3 : 0, status ? "^ERROR .*Too many open files" : "^PASS");
    }
}

static void more_jobs_than_descriptors_wait_their_turn(void **state) {
    (void)state;
    need_plain_build();
    assert_ends(under("--nofile=40", "--jobs=64", "--filter=sigsegv/null-*"), 0, "^PASS");
}

/* Loaded first, the C library lies above the copies, and so is searched after them. */
static void more_modules_than_descriptors_are_all_searched(void **state) {
    (void)state;
    need_plain_build();
    const char *script =
        "for i in $(seq 40); do cp \"$1\" $i.so; done; "
        "prlimit --nofile=30 \"$0\" run --expect-handler=_exit -- "
        "env LD_PRELOAD=\"libc.so.6 $(echo ./*.so)\" \"$(readlink /proc/$PPID/exe)\" crash";
    const char *library = SUBJECTS "/libsetup.so";
    assert_ends(process_run((launch){.argv = WORDS("sh", "-c", script, CRASHTEST, library)}), 0,
                "^PASS");
}

static void a_probe_that_cannot_try_gives_no_answer(void **state) {
    (void)state;
    need_plain_build();
    write_suite();
    assert_ends(under("--nofile=6", "probe"), 3, "^crashtest: cannot probe: .*Too many open files");
    assert_ends(under("--nofile=6", "suite", "suite.yaml"), 2, "'seccomp'.*Too many open files");
}

/* The limit counts all of a user's processes, and spares root: so a user of this test's own. */
static process with_processes(int count, const char *filter) {
    char limit[32];
    char user[32];
    (void)snprintf(limit, sizeof limit, "--nproc=%d", count);
    (void)snprintf(user, sizeof user, "--reuid=%d", 0x40000000 + getpid());
    return process_run((launch){
        .argv = WORDS("setpriv", user, "prlimit", limit, "./crashtest", "--jobs=1", filter)});
}

static void few_processes_are_an_error(void **state) {
    (void)state;
    need_plain_build();
    assert_ends(process_run((launch){.argv = WORDS("install", "-m755", CRASHTEST, ".")}), 0, "^$");
    assert_ends(process_run((launch){.argv = WORDS("chmod", "755", ".")}), 0, "^$");
    process trial = with_processes(9, "--version");
    int can_change_user = trial.exit_status == 0;
    process_free(&trial);
    if (!can_change_user)
        skip();
    assert_ends(with_processes(1, "--filter=*/null-read"), 3, "start a worker: Resource");
    assert_ends(with_processes(2, "--filter=*/null-read"), 3, "cannot fork: Resource");
    assert_ends(with_processes(3, "--filter=*/thread-stack-overflow"), 3, "a thread: Resource");
    assert_ends(with_processes(3, ("--filter=" MODE_DIVIDE "/two-threads")), 3,
                "a thread: Resource");
    assert_ends(with_processes(3, "--filter=sigusr2/allocating"), 3, "go on: Resource");
}

static void little_memory_never_fails_or_skips(void **state) {
    (void)state;
    need_plain_build();
    enum { CANNOT_LOAD = 127 };
    int status = CANNOT_LOAD;
    for (long bytes = 2 << 20; status != 0; bytes += bytes / 8) {
        char limit[32];
        assert_in_range(bytes, 0, 1 << 30);
        (void)snprintf(limit, sizeof limit, "--as=%ld", bytes);
        process run = under(limit, "--filter=*/thread-stack-overflow");
        /* Until the loader has room for the command, any end is the loader's. */
        if (status != CANNOT_LOAD || *run.out) {
            status = run.exit_status;
            assert_exit(&run, status ? 3 : 0);
            assert_matches(run.out, status ? "^ERROR .*(memory|failed to map)" : "^PASS");
        }
        process_free(&run);
    }
}

static void a_limit_on_file_size_is_an_error(void **state) {
    (void)state;
    need_plain_build();
    assert_ends(without_room(CRASHTEST, "--filter=*/truncated-mmap"), 3, "^ERROR .*File too large");
    assert_ends(without_room(CRASHTEST, "--filter=copy/truncated"), 3, "^ERROR .*File too large");
    assert_ends(without_room(CRASHTEST, "run", "--expect-death", "--", "sh", "-c", "echo >log"), 3,
                "^ERROR .*File too large");
    assert_ends(without_room("sh", "-c", "exec \"$0\" --filter='*/null-read' >report", CRASHTEST),
                3, "cannot write the output: File too large");
}

static void a_full_disk_is_an_error(void **state) {
    (void)state;
    write_suite();
    const char *const full = "--output=/dev/full";
    process runs[] = {crashtest(full, "--filter=*/null-read"),
                      crashtest(full, "suite", "suite.yaml"),
                      crashtest(full, "--format=junit", "run", "--expect-exit=0", "--", "true")};
    for (size_t i = 0; i < sizeof runs / sizeof *runs; i++) {
        assert_exit(&runs[i], 3);
        assert_matches(runs[i].err, "No space left");
        process_free(&runs[i]);
    }
}

int main(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "crash") == 0)
        return signal(SIGSEGV, _exit) == SIG_ERR || raise(SIGSEGV);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(few_descriptors_never_change_a_verdict),
        cmocka_unit_test(more_jobs_than_descriptors_wait_their_turn),
        scratch_test(more_modules_than_descriptors_are_all_searched),
        scratch_test(a_probe_that_cannot_try_gives_no_answer),
        scratch_test(few_processes_are_an_error),
        cmocka_unit_test(little_memory_never_fails_or_skips),
        scratch_test(a_limit_on_file_size_is_an_error),
        scratch_test(a_full_disk_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
