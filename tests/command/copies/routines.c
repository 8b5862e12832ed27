#include "command/copies/routines.h"

#include <stdio.h>
#include <string.h>

void assert_only_case(process run, const char *name, const char *verdict, const char *pattern) {
    assert_string_equal(run.err, "");
    bool is_short = strcmp(verdict, "skip") != 0 && strstr(run.out, "memory is short");
    if (!is_short) {
        json_t *report = report_parse(run.out);
        assert_verdict(report_case(report, name), verdict, pattern);
        json_decref(report);
        assert_exit(&run, strcmp(verdict, "skip") == 0 ? 77 : strcmp(verdict, "fail") == 0);
    }
    process_free(&run);
    if (is_short)
        skip();
}

static void check_row(void **state) {
    const routine *row = *state;
    const char *timeout = row->timeout ? row->timeout : "--timeout=60";
    assert_only_case(crashtest(row->option, "--filter", row->name, timeout, "--format=json"),
                     row->name, row->verdict, row->pattern);
}

int run_routines(const routine *rows, size_t count) {
    struct CMUnitTest tests[count];
    char names[count][128];
    for (size_t i = 0; i < count; i++) {
        const char *colon = strrchr(rows[i].option, ':');
        (void)snprintf(names[i], sizeof names[i], "%s %s", colon ? colon + 1 : rows[i].option,
                       rows[i].name);
        tests[i] = (struct CMUnitTest){
            .name = names[i], .test_func = check_row, .initial_state = (void *)&rows[i]};
    }
    return _cmocka_run_group_tests("routines", tests, count, NULL, NULL) != 0;
}
