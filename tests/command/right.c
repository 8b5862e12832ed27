/* Right handlers pass every case that this machine and build can show. */
#include "support/command.h"

#include <string.h>

static bool may_be_skipped(const char *name) {
    return strstr("sigsegv/pkey sigabrt/double-free", name) || strncmp(name, "sigsys/", 7) == 0 ||
           strncmp(name, "sanitizer/", 10) == 0 || strncmp(name, "sigusr2/", 8) == 0 ||
           strncmp(name, "copy/", 5) == 0 || strstr(name, "/heap-locked") ||
           (strstr(name, "/recovers-twice") && strncmp(name, "sigfpe/", 7) != 0);
}

static void assert_all_pass(process run) {
    assert_exit(&run, 0);
    json_t *report = report_parse(run.out);
    const json_t *cases = json_object_get(report, "cases");
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *item = json_array_get(cases, i);
        bool skipped = strcmp(string_at(item, "verdict"), "skip") == 0;
        assert_verdict(item, skipped && may_be_skipped(string_at(item, "name")) ? "skip" : "pass",
                       "^[^\n]");
    }
    assert_verdict(report_case(report, "sigfpe/int-div"), "pass", "FPE_INTDIV at `idiv .*resumed");
    const json_t *encodings = json_object_get(report_case(report, "sigfpe/advance"), "encodings");
    assert_true(integer_at(encodings, "tried") > 3188);
    assert_int_equal(integer_at(encodings, "wrong"), 0);
    json_decref(report);
    process_free(&run);
}

static void the_projects_own_handlers_pass(void **state) {
    (void)state;
    assert_all_pass(crashtest("--format=json", "--skip=copy/*"));
}

static void an_independent_handler_passes(void **state) {
    (void)state;
    assert_all_pass(crashtest("--format=json", HANDLER("right", "install")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_projects_own_handlers_pass),
        cmocka_unit_test(an_independent_handler_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
