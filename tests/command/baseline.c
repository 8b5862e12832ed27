/* --baseline: what each change does to a run, and which files are refused. */
#include "support/command.h"
#include "support/scratch.h"

#include <stdio.h>
#include <stdlib.h>

#define CASE "sigsegv/chain-plain"
#define ONE_CASE ("--filter=" CASE)
#define REPORT(cases) "{\"format\": 1, \"cases\": [" cases "]}"
#define ENTRY(name, verdict) "{\"name\": \"" name "\", \"verdict\": \"" verdict "\"}"
#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Subjects, by the verdict that they get in that case. */
#define PASSES HANDLER("right", "install")
#define FAILS HANDLER("conduct", "loops")
#define SKIPS HANDLER("right", "installs_nothing")
#define ERRS ("--handler=libc.so.6:abort")

static const struct {
    const char *before; /* NULL if the baseline lacks the case */
    const char *subject;
    const char *verdict;
    const char *change;
    int status;
    const char *console;
} changes[] = {
    {"fail", FAILS, "fail", "known", 0, "^KNOWN [^\n]*known failure]\n\n.*0 new failures, 1 known"},
    {"pass", FAILS, "fail", "new", 1, "^FAIL [^\n]*new failure]\n.*replay: .*: 1 new failure;"},
    {"skip", FAILS, "fail", "new", 1, "new failure]"},
    {"error", FAILS, "fail", "new", 1, "new failure]"},
    {NULL, FAILS, "fail", "new", 1, "new failure].*; 1 not in it; 2 of its cases not run\n$"},
    {"pass", SKIPS, "skip", "lost", 1, "^SKIP [^\n]*passed in the baseline].*1 lost to a skip"},
    {"fail", SKIPS, "skip", "unchecked", 77, "failed in the baseline].*1 unchecked"},
    {"skip", SKIPS, "skip", "none", 77, "0 new failures;"},
    {"fail", PASSES, "pass", "mended", 0, "^PASS [^\n]*mended: .*1 mended"},
    {"pass", PASSES, "pass", "none", 0, "0 new failures; 1 of its cases not run\n$"},
    {NULL, PASSES, "pass", "none", 0, "1 not in it"},
    {"error", ERRS, "error", "none", 3, "^ERROR "},
    {"fail", ERRS, "error", "none", 3, "^ERROR "},
};

static void assert_change(const char *path, const char *name, const char *verdict,
                          const char *before, const char *change) {
    char *text = read_file(path);
    json_t *report = report_parse(text);
    const json_t *item = report_case(report, name);
    const json_t *comparison = json_object_get(item, "baseline");
    assert_string_equal(string_at(item, "verdict"), verdict);
    assert_string_equal(string_at(comparison, "change"), change);
    if (before)
        assert_string_equal(string_at(comparison, "verdict"), before);
    else
        assert_true(json_is_null(json_object_get(comparison, "verdict")));
    json_decref(report);
    free(text);
}

static void each_change_has_its_status(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT(changes); i++) {
        char text[256];
        (void)snprintf(text, sizeof text, REPORT(ENTRY("z/gone", "pass") "," ENTRY("%s", "%s")),
                       changes[i].before ? CASE : "a/other",
                       changes[i].before ? changes[i].before : "fail");
        write_file("old", text);
        process run = crashtest(ONE_CASE, changes[i].subject, "--baseline=old", "--format=json",
                                "--output=new");
        assert_exit(&run, changes[i].status);
        assert_matches(run.out, changes[i].console);
        assert_change("new", CASE, changes[i].verdict, changes[i].before, changes[i].change);
        process_free(&run);
    }
}

static void expect(process run, int status, const char *out, const char *err) {
    assert_exit(&run, status);
    assert_matches(run.out, out);
    assert_matches(run.err, err);
    process_free(&run);
}

static void a_known_failure_hides_no_other(void **state) {
    (void)state;
    write_file("old", REPORT(ENTRY(CASE, "fail")));
    expect(crashtest(ONE_CASE, "--filter=sigill/chain-plain", FAILS, "--baseline=old"), 1,
           "^KNOWN [^\n]*\nFAIL .*1 new failure, 1 known", "^$");
    expect(crashtest(ONE_CASE, FAILS, "--baseline=old", "--verbose"), 0,
           "\nKNOWN .*timeline:", "^$");
}

static void more_wrong_encodings_are_worse(void **state) {
    (void)state;
    const char *subject = HANDLER("advance", BY_PROCESSOR("makes_many_mistakes", "skips_two"));
    expect(
        crashtest(("--filter=" MODE_DIVIDE "/advance"), subject, "--format=json", "--output=old"),
        1, "^FAIL", "^$");
    expect(crashtest(("--filter=" MODE_DIVIDE "/advance"), subject, "--baseline=old"), 0, "^KNOWN",
           "^$");
    char *text = read_file("old");
    json_t *report = report_parse(text);
    free(text);
    json_t *encodings = json_object_get(report_case(report, MODE_DIVIDE "/advance"), "encodings");
    json_object_set_new(encodings, "wrong", json_integer(integer_at(encodings, "wrong") - 1));
    assert_int_equal(json_dump_file(report, "old", 0), 0);
    json_decref(report);
    expect(crashtest(("--filter=" MODE_DIVIDE "/advance"), subject, "--baseline=old"), 1,
           "^FAIL [^\n]*worse than in the baseline].*1 worse", "^$");
}

static void the_output_may_replace_the_baseline(void **state) {
    (void)state;
    write_file("old", REPORT(ENTRY(CASE, "pass")));
    expect(crashtest(ONE_CASE, FAILS, "--baseline=old", "--output=./old"), 2, "^$",
           "would replace the baseline old by a console report.*--format=json");
    expect(crashtest(ONE_CASE, FAILS, "--baseline=old", "--output=old", "--format=json"), 1,
           "new failure]", "^$");
    assert_change("old", CASE, "fail", "pass", "new");
    expect(crashtest(ONE_CASE, FAILS, "--baseline=old"), 0, "^KNOWN", "^$");
    assert_int_equal(scratch_count(), 1);
}

/* The file is a report of release 0.1.0. Never write it again: users keep theirs. */
static void a_format_1_report_opens(void **state) {
    (void)state;
    expect(crashtest(ONE_CASE, FAILS, ("--baseline=" TEST_DATA "/report-format-1.json")), 0,
           "^KNOWN .*1 known; 2 of its cases not run", "^$");
}

static void a_case_that_is_newer_than_the_baseline_is_added(void **state) {
    (void)state;
#define OF_RELEASE(version, cases)                                                                 \
    "{\"format\": 1, \"version\": \"" version "\", \"cases\": [" cases "]}"
    static const struct {
        const char *baseline, *before, *change;
        int status;
    } rows[] = {
        {OF_RELEASE("0.0.9", ""), NULL, "added", 0},
        {OF_RELEASE("0.0.9", ENTRY(CASE, "skip")), "skip", "added", 0},
        {OF_RELEASE("0.0.9", ENTRY(CASE, "pass")), "pass", "new", 1},
        {OF_RELEASE("0.1.0", ""), NULL, "new", 1},
        {OF_RELEASE("0.10.0", ""), NULL, "new", 1},
        {REPORT(""), NULL, "new", 1},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        write_file("old", rows[i].baseline);
        expect(crashtest(ONE_CASE, FAILS, "--baseline=old", "--format=json", "--output=new"),
               rows[i].status, rows[i].status ? "1 new failure" : "0 new failures, 1 added", "^$");
        assert_change("new", CASE, "fail", rows[i].before, rows[i].change);
    }
}

static void a_report_of_any_size_opens(void **state) {
    (void)state;
    FILE *file = fopen("old", "w");
    assert_non_null(file);
    assert_true(fprintf(file, "%20000000s", REPORT(ENTRY(CASE, "fail"))) > 0);
    assert_int_equal(fclose(file), 0);
    expect(crashtest(ONE_CASE, FAILS, "--baseline=old"), 0, "^KNOWN", "^$");
}

static void an_editors_changes_make_no_difference(void **state) {
    (void)state;
    write_file("old", "\xef\xbb\xbf{\r\n\"cases\": [\r\n{\"why\": \"d\xc3\xa9j\xc3\xa0 vu\",\r\n"
                      "\"verdict\": \"fail\", \"name\": \"sigsegv\\/chain-plain\"}],\r\n"
                      "\"format\": 1}\r\n\r\n");
    expect(crashtest(ONE_CASE, FAILS, "--baseline=old"), 0, "^KNOWN", "^$");
}

static void a_bad_file_is_refused_with_the_cause(void **state) {
    (void)state;
    static const char *const files[][2] = {
        {"", "it is empty"},
        {"\xef\xbb\xbf\r\n", "it is empty"},
        {"{\"format\": 1,\n\"cases\": [{\"na", "truncated.*line 2"},
        {"{\"format\": 1, \"cases\": [" ENTRY(CASE, "fail"), "truncated"},
        {"PASS  " CASE "\n", "not valid JSON.*line 1"},
        {"\xff\xfe{", "not valid JSON in UTF-8"},
        {REPORT(ENTRY(CASE, "fail")) REPORT(""), "not valid JSON.*end of file expected"},
        {"{\"format\": 1, \"format\": 1}", "duplicate"},
        {"[1]", "not a crashtest report"},
        {"{\"format\": \"1\", \"cases\": []}", "not a crashtest report"},
        {"{\"format\": 2}", "newer format 2.*only format 1"},
        {"{\"format\": 1, \"regions\": []}", "no \"cases\""},
        {REPORT(ENTRY(CASE, "fail") ", 7"), "case 2 has no \"name\""},
        {REPORT("{\"name\": \"a/b\", \"summary\": \"\"}"), "'a/b' has no \"verdict\".*a list"},
        {REPORT(ENTRY(CASE, "known")), "verdict 'known', not pass"},
        {REPORT(ENTRY("a/b", "pass") "," ENTRY(CASE, "fail") "," ENTRY("a/b", "fail")),
         "'a/b' twice"},
    };
    for (size_t i = 0; i < COUNT(files); i++) {
        write_file("old", files[i][0]);
        expect(crashtest(ONE_CASE, "--baseline=old", "--output=new"), 2, "^$", files[i][1]);
    }
    assert_int_equal(scratch_count(), 1);
}

static void a_file_that_cannot_be_read_is_refused(void **state) {
    (void)state;
    expect(crashtest("--baseline=absent"), 2, "^$", "baseline absent: No such file");
    expect(crashtest("--baseline=."), 2, "^$", "Is a directory");
    expect(crashtest("--baseline=/dev/zero"), 2, "^$", "not valid JSON");
    expect(crashtest("--baseline="), 2, "^$", "takes the name");
    expect(crashtest("--baseline=a", "--baseline=b"), 2, "^$", "given twice");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(each_change_has_its_status),
        scratch_test(a_known_failure_hides_no_other),
        scratch_test(more_wrong_encodings_are_worse),
        scratch_test(the_output_may_replace_the_baseline),
        scratch_test(a_format_1_report_opens),
        scratch_test(a_case_that_is_newer_than_the_baseline_is_added),
        scratch_test(a_report_of_any_size_opens),
        scratch_test(an_editors_changes_make_no_difference),
        scratch_test(a_bad_file_is_refused_with_the_cause),
        scratch_test(a_file_that_cannot_be_read_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
