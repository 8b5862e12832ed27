/* The names that release 0.1.0 gave. Its own programs wrote the lists: never write them again. */
#include "support/command.h"
#include "support/scratch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RELEASE TEST_DATA "/release-0.1.0/"

/* Each line of the file must be in the output, between `before` and one of `ends`. */
static void assert_has_each(process run, const char *path, const char *before, const char *ends) {
    char *names = read_file(path);
    char pattern[128];
    assert_exit(&run, 0);
    assert_true(strlen(names) > 0);
    for (char *name = strtok(names, "\n"); name; name = strtok(NULL, "\n")) {
        (void)snprintf(pattern, sizeof pattern, "%s%s[%s]", before, name, ends);
        assert_matches(run.out, pattern);
    }
    free(names);
    process_free(&run);
}

static void every_case_is_listed(void **state) {
    (void)state;
    ON_AARCH64(skip()); /* that release ran only on x86-64, where `privileged` has another signal */
    assert_has_each(crashtest("list"), RELEASE "cases", "(^|\n)", " ");
}

/* One that takes a value is listed with its equals sign. */
static void every_option_is_in_the_help(void **state) {
    (void)state;
    assert_has_each(crashtest("--help"), RELEASE "options", "\n  ", " A-Z");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_case_is_listed),
        cmocka_unit_test(every_option_is_in_the_help),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
