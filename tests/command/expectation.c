#include "command/expectation.h"

#include "support/command.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

static int exit_status_for(const char *verdict) {
    if (strcmp(verdict, "pass") == 0)
        return 0;
    if (strcmp(verdict, "fail") == 0)
        return 1;
    return strcmp(verdict, "error") == 0 ? 3 : 77;
}

static const char *program;

static bool is_skipped_for_a_wrapper(const json_t *item) {
    return !program && fnmatch(WRAPPED_CASES, string_at(item, "name"), FNM_EXTMATCH) == 0 &&
           strcmp(string_at(item, "verdict"), "skip") == 0 &&
           strstr(string_at(item, "reason"), WRAPPED_REASON);
}

static void check_row(void **state) {
    const expectation *row = *state;
    int file_size = (int)strcspn(row->subject, ":");
    char handler[PATH_MAX];
    char filter[128];
    (void)snprintf(handler, sizeof handler, "--handler=%s/lib%.*s.so%s", SUBJECTS, file_size,
                   row->subject, row->subject + file_size);
    (void)snprintf(filter, sizeof filter, "--filter=%s", row->cases);
    bool times_out = strstr(row->subject, "hangs") || strstr(row->pattern, "timed out");
    const char *timeout = times_out ? "--timeout=1" : "--timeout=60";

    char *library = handler + strlen("--handler=");
    if (program)
        *strrchr(library, ':') = '\0';
    process run = program ? crashtest(filter, timeout, "--format=json", "--ready=stdout:READY",
                                      "--", program, library, row->subject + file_size + 1)
                          : crashtest(handler, filter, timeout, "--format=json");
    assert_string_equal(run.err, "");
    json_t *report = report_parse(run.out);
    const json_t *cases = json_object_get(report, "cases");
    assert_true(json_array_size(cases) > 0);
    const char *overall = "skip";
    for (size_t i = 0; i < json_array_size(cases); i++) {
        if (is_skipped_for_a_wrapper(json_array_get(cases, i)))
            continue;
        assert_verdict(json_array_get(cases, i), row->verdict, row->pattern);
        overall = row->verdict;
    }
    assert_exit(&run, exit_status_for(overall));
    json_decref(report);
    process_free(&run);
}

int run_expectations(const char *host, const expectation *rows, size_t count) {
    program = host;
    struct CMUnitTest tests[count];
    char names[count][128];
    for (size_t i = 0; i < count; i++) {
        (void)snprintf(names[i], sizeof names[i], "%s %s", rows[i].subject, rows[i].cases);
        tests[i] = (struct CMUnitTest){
            .name = names[i], .test_func = check_row, .initial_state = (void *)&rows[i]};
    }
    return _cmocka_run_group_tests("expectations", tests, count, NULL, NULL) != 0;
}
