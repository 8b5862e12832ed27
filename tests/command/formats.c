/* TAP and JUnit, as read by prove and xmllint, whatever the child printed. */
#include "support/command.h"
#include "support/scratch.h"

#include <stdio.h>

static const char suite[] =
    "defaults: {expect-exit: 0}\n"
    "scenarios:\n"
    "- {name: \"passes # TODO <&> \\\"\xc3\xa9\\\"\", command: [\"true\"]}\n"
    "- {name: skips, command: [\"true\"], requires: no-such-program}\n"
    "- {name: known, command: [\"false\"], known-failure: \"see\\nok 9\"}\n"
    "- {name: \"fails # SKIP\", command: [sh, -c, 'cat bytes; cat bytes >&2'], expect-stdout: "
    "\"x\\nok 7\"}\n"
    "- {name: errs, command: [\"true\"], crash: null-write}\n";

static void write_inputs(void) {
    write_file("suite.yaml", suite);
    FILE *bytes = fopen("bytes", "w");
    assert_non_null(bytes);
    for (int byte = 0; byte < 256; byte++)
        (void)fputc(byte, bytes);
    (void)fputs("\nBail out!\nok 1\n1..9\n]]></failure>\xef\xbf\xbe\xed\xa0\x80\xc2\x9b\033[2J\r\n",
                bytes);
    assert_int_equal(fclose(bytes), 0);
}

static void write_report(const char *format, int status, const char *filter) {
    process run = crashtest("suite", "suite.yaml", format, "--output=report", filter);
    assert_exit(&run, status);
    assert_matches(run.out, "^PASS .* cases: ");
    assert_no_match(run.out, "\033|\r|\xc2\x9b");
    process_free(&run);
}

static void expect(const char *const *argv, int status, const char *out) {
    process run = process_run((launch){.argv = argv});
    assert_exit(&run, status);
    assert_matches(run.out, out);
    assert_no_match(run.out, "Parse errors");
    process_free(&run);
}

static void prove_accepts_tap(void **state) {
    (void)state;
    write_inputs();
    write_report("--format=tap", 1, "--filter=*");
    expect(WORDS("prove", "--exec", "cat", "report"), 1,
           "less 1 skipped subtest.*Tests: 5 Failed: 2.\n +Failed tests: +4-5\nFiles");
    write_report("--format=tap", 0, "--filter=[psk]*");
    expect(WORDS("prove", "--exec", "cat", "report"), 0, "All tests successful.\nFiles=1, Tests=3");
}

static void xmllint_accepts_junit(void **state) {
    (void)state;
    static const char *const queries[][2] = {
        {"concat(//testsuite/@tests, //testsuite/@failures, //testsuite/@errors, "
         "//testsuite/@skipped)",
         "^5112"},
        {"string(//testcase[1]/@name)", "^passes # TODO <&> \"\xc3\xa9\""},
        {"string(//testcase[skipped][1]/@name)", "^skips"},
        {"string(//testcase[skipped][2]/skipped/@message)", "known failure: see"},
        {"string(//testcase[error]/@name)", "^errs"},
        {"string(//testcase/failure)", "Bail out!.*]]></failure>.xef.xbf.xbe.*.x1b.2J"},
    };
    write_inputs();
    write_report("--format=junit", 1, "--filter=*");
    for (size_t i = 0; i < sizeof queries / sizeof *queries; i++)
        expect(WORDS("xmllint", "--xpath", queries[i][0], "report"), 0, queries[i][1]);
}

static void json_survives_the_same_bytes(void **state) {
    (void)state;
    write_inputs();
    write_report("--format=json", 1, "--filter=*");
    char *text = read_file("report");
    json_t *report = report_parse(text);
    assert_verdict(report_case(report, "fails # SKIP"), "fail", "Bail out!");
    assert_string_equal(string_at(report_case(report, "known"), "known_failure"), "see\nok 9");
    json_decref(report);
    free(text);
}

static void a_lost_pass_fails_in_both(void **state) {
    (void)state;
    write_inputs();
    write_file("old", "{\"format\": 1, \"cases\": [{\"name\": \"skips\", \"verdict\": \"pass\"}]}");
    expect(
        WORDS(CRASHTEST, "suite", "suite.yaml", "--filter=skips", "--baseline=old", "--format=tap"),
        1, "\nnot ok 1 - skips\n# .*lost");
    expect(WORDS(CRASHTEST, "suite", "suite.yaml", "--filter=skips", "--baseline=old",
                 "--format=junit"),
           1, "<failure message=\"[^\"]*lost");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(prove_accepts_tap),
        scratch_test(xmllint_accepts_junit),
        scratch_test(json_survives_the_same_bytes),
        scratch_test(a_lost_pass_fails_in_both),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
