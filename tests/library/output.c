/* Capturing and matching what the child writes. */
#include "library/bodies.h"
#include "library/expect.h"
#include "library/groups.h"

#include <stdio.h>
#include <unistd.h>

static void print_lines(void *unused) {
    printf("one\ntwo\n");
}

static void pattern_matches_a_line_or_the_whole(void **state) {
    expect_pass(print_lines, ct_stdout("^one$"), ct_stdout("^two$"), ct_stdout("^one.two\n$"));
    expect_fail("expected stdout", print_lines, ct_stdout("two.*one"));
}

static void final_line_feed_starts_no_empty_line(void **state) {
    expect_pass(do_nothing, ct_stdout("^$"));
    expect_fail("expected stdout", print_lines, ct_stdout("^$"));
}

static const char binary[] = "head\0\xff\xfe\x1b[2J caf\xc3\xa9 tail";

static void print_binary(void *unused) {
    (void)!write(STDERR_FILENO, binary, sizeof binary - 1);
}

static void output_may_hold_any_bytes(void **state) {
    ct_result *result = run(print_binary, ct_stderr("head"), ct_stderr("J caf.* tail$"));
    assert_int_equal(ct_result_stderr_size(result), sizeof binary - 1);
    assert_memory_equal(ct_result_stderr(result), binary, sizeof binary);
    assert_result(result, CT_PASS, "");
    expect_fail("head\\\\x00\\\\xff\\\\xfe\\\\x1b\\[2J caf\xc3\xa9 tail", print_binary, ct_dies());
    expect_fail("expected stderr", print_binary, ct_stderr("head$"));
}

enum { MEBIBYTE = 1 << 20 };

static void flood(void *unused) {
    static char filler[MEBIBYTE];
    memset(filler, 'x', sizeof filler);
    printf("first");
    (void)fwrite(filler, 1, sizeof filler, stdout);
    printf("middle");
    (void)fwrite(filler, 1, sizeof filler, stdout);
    printf("last");
}

static void long_output_keeps_both_ends_and_says_so(void **state) {
    ct_result *result = run(flood, ct_stdout("^firstx"), ct_stdout("xlast$"), ct_returns());
    assert_int_equal(ct_result_stdout_size(result), MEBIBYTE + 1);
    assert_result(result, CT_PASS, "output was cut: 1048591 bytes");
    expect_fail("^[^\n]*output was cut", flood, ct_stdout("x.*middle"));
}

static void write_for_ever(void *unused) {
    for (;;)
        printf("%4096s", "");
}

static void endless_output_still_times_out(void **state) {
    expect_timeout(run(write_for_ever, ct_dies(), ct_timeout_ms(50)));
}

int test_output(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pattern_matches_a_line_or_the_whole),
        cmocka_unit_test(final_line_feed_starts_no_empty_line),
        cmocka_unit_test(output_may_hold_any_bytes),
        cmocka_unit_test(long_output_keeps_both_ends_and_says_so),
        cmocka_unit_test(endless_output_still_times_out),
    };
    return cmocka_run_group_tests_name("output", tests, NULL, NULL);
}
