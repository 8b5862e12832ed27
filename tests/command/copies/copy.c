/* Each quick check of --mode=copy passes what is right, and can fail. */
#include "command/copies/routines.h"

#define LIBC "--copy=libc.so.6:memmove"
#define FAULT "SIGSEGV SEGV_ACCERR on address 0x[0-9a-f]+ .*"

/* The counts are 6 pairs of buffers times the sum of (33 - length)^2 over the lengths. */
static const routine routines[] = {
    {LIBC, "copy/small", "pass", "^75174 copies", NULL},
    {SWAP("swap"), "copy/small", "pass", "^73146 copies", NULL},
    {COPY("writes_past_end"), "copy/small", "fail",
     "^source offset 0, destination offset 0, length 5, element size 1, heap to heap: byte 5 of "
     "the destination, in the padding after it, is 0x00.*replay: .*crashtest.? --filter=copy/small "
     "--copy=.*:writes_past_end",
     NULL},
    {COPY("writes_before_start"), "copy/small", "fail", "byte -1 .*padding before", NULL},
    {COPY("clears_source"), "copy/small", "fail", "byte 0 of the source was changed", NULL},
    {COPY("drops_last_byte"), "copy/small", "fail", "length 31, .*byte 30 of the dest", NULL},
    {COPY("stops_at_zero"), "copy/small", "fail", "length 2, .*byte 1 of the dest", NULL},
    {COPY("only_upwards"), "copy/small", "fail", "within one heap buffer", NULL},
    {COPY("crashes"), "copy/small", "fail", "length 7, .*SIGABRT", NULL},
    {COPY("exits"), "copy/small", "fail", "length 7, .*exited with status 0", NULL},
    {SWAP("swaps_nothing"), "copy/small", "fail", "length 2, element size 2, .*--copy-swap=", NULL},
    {SWAP("swaps_halves_of_eight"), "copy/small", "fail", "length 8, element size 8", NULL},

    {COPY("reads_past_end"), "copy/guard", "fail",
     "length 1, .*" FAULT "byte 1 of the source, past its end", NULL},
    {COPY("reads_before_start"), "copy/guard", "fail", FAULT "byte -1 of the source, before", NULL},
    {COPY("restores_past_end"), "copy/guard", "fail", FAULT "byte 1 of the destination", NULL},
    {COPY("restores_before_start"), "copy/guard", "fail", FAULT "byte -1 of the destination", NULL},
    {COPY("restores_source"), "copy/guard", "fail", FAULT "byte 0 of the source\n", NULL},
    {COPY("hides_its_fault"), "copy/guard", "fail", "length 9, .*" FAULT "byte 9 of the", NULL},
    {SWAP("swap_reads_past_end"), "copy/guard", "fail", "element size 4, .*" FAULT, NULL},

    {COPY("only_upwards"), "copy/overlap", "fail", "^source offset 0, destination offset 1,", NULL},
    {COPY("only_downwards"), "copy/overlap", "fail", "^source offset 1, destination offset 0,",
     NULL},
    {COPY("long_ones_only_upwards"), "copy/overlap", "fail", "length 4351,", NULL},
    {SWAP("swaps_bytewise"), "copy/overlap", "fail", "^source offset 0, destination offset 0,",
     NULL},

    {LIBC, "copy/truncated", "skip", "own routines", NULL},
    {HANDLER("right", "install"), "copy/large", "skip", "not handlers", NULL},
};

static void assert_prints(process run, int status, const char *pattern) {
    assert_exit(&run, status);
    assert_matches(status == 2 ? run.err : run.out, pattern);
    process_free(&run);
}

static void the_projects_own_routines_pass(void **state) {
    (void)state;
    assert_prints(crashtest("--mode=copy", "--skip=copy/large"), 0, "4 cases: 4 passed");
}

static void named_routines_run_only_the_copy_mode(void **state) {
    (void)state;
    assert_prints(
        crashtest(LIBC, SWAP("swap"), "--skip=copy/large"), 0,
        "small +148320 copies.*SKIP +copy/truncated [^\n]*own routines.*3 passed, 1 skipped");
}

static void a_program_is_not_credited_with_our_copies(void **state) {
    (void)state;
    assert_prints(crashtest("--mode=copy", "--", "true"), 77, "5 cases: 5 skipped");
}

static void the_recorder_sees_faults_and_recoveries(void **state) {
    (void)state;
    launch how = {.environment = WORDS("CRASHTEST_OBSERVER=recorder")};
    how.argv = WORDS(CRASHTEST, "--filter=copy/guard", COPY("reads_past_end"));
    assert_prints(process_run(how), 1, "byte 1 of the source, past its end");
    how.argv = WORDS(CRASHTEST, "--filter=copy/truncated");
    assert_prints(process_run(how), 0, "survived SIGBUS");
}

static void bad_usage_is_refused(void **state) {
    (void)state;
    assert_prints(crashtest("--copy=memmove"), 2, "--copy takes LIB:SYMBOL");
    assert_prints(crashtest(LIBC, LIBC), 2, "--copy is given twice");
    assert_prints(crashtest(COPY("absent")), 2, "copy routine: .*undefined symbol: absent");
    assert_prints(crashtest("--copy-swap=./absent.so:swap"), 2, "absent.so: cannot open shared");
    assert_prints(crashtest(LIBC, "--mode=sigfpe"), 2, "leaves out copy");
    assert_prints(crashtest(LIBC, HANDLER("right", "install")), 2, "name the modes");
}

static void assert_flaw(const char *flaw, const char *name, const char *verdict,
                        const char *pattern) {
    const launch how = {.argv = WORDS(WRONG_SAFE_COPIES, "--filter", name, "--format=json"),
                        .environment = WORDS(flaw)};
    assert_only_case(process_run(how), name, verdict, pattern);
}

static void wrong_safe_copies_fail(void **state) {
    (void)state;
    assert_flaw("FLAW=no-handler", "copy/truncated", "fail", "SIGBUS BUS_ADRERR");
    assert_flaw("FLAW=no-fallback", "copy/truncated", "fail", "^ct_safe_fetch at offset 4095");
    assert_flaw("FLAW=no-status", "copy/truncated", "fail", "expected EFAULT.*returned 0");
    assert_flaw("FLAW=rounds-down", "copy/truncated", "fail", "first 3 bytes.* 0 bytes from");
    assert_flaw("FLAW=spoils", "copy/truncated", "fail", "byte 0 of the destination");
    assert_flaw("FLAW=rounds-down", "copy/small", "fail", "length 1, .* 0 bytes from");
}

static void large_is_skipped_when_memory_is_short(void **state) {
    (void)state;
    assert_flaw("FLAW", "copy/large", "skip", "memory is short.*1024 MiB are available");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_projects_own_routines_pass),
        cmocka_unit_test(named_routines_run_only_the_copy_mode),
        cmocka_unit_test(a_program_is_not_credited_with_our_copies),
        cmocka_unit_test(the_recorder_sees_faults_and_recoveries),
        cmocka_unit_test(bad_usage_is_refused),
        cmocka_unit_test(wrong_safe_copies_fail),
        cmocka_unit_test(large_is_skipped_when_memory_is_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) |
           run_routines(routines, sizeof routines / sizeof *routines);
}
