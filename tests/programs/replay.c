/* A failure's replay line, as the console shows it, runs that case again with the same words. */
#include "programs/runs.h"

#include <string.h>

/* Pastes the first replay line into each shell. The case writes its words to the file `seen`. */
static void assert_replays(process run, const char *pattern) {
    assert_exit(&run, FAILS);
    assert_matches(run.out, "replay: ");
    char *line = strstr(run.out, "replay: ") + strlen("replay: ");
    line[strcspn(line, "\n")] = '\0';
    assert_null(strchr(line, '\t'));
    assert_shell("mv seen first");
    for (const char *const *shell = WORDS("sh", "bash"); *shell; shell++) {
        check_command(WORDS(*shell, "-c", line), FAILS, pattern, __FILE__, __LINE__);
        assert_shell("cmp first seen; rm seen");
    }
    process_free(&run);
}

static void run_replays_whatever_its_words_hold(void **state) {
    (void)state;
    assert_replays(crashtest("run", "--timeout=60", "--expect-exit", "3", "--expect-stdout=it's\n",
                             "--", SHELL("printf '<%s>' \"$@\" >seen"), "", "a b",
                             "$HOME `id` !1 *", "-two\nlines\n\n", "\n", "\t\033[2J\xff%s\\n'",
                             "caf\xc3\xa9\r"),
                   "^FAIL +run/command .*status 3.*1 case: 1 failed");
}

static void a_scenario_replays_alone(void **state) {
    (void)state;
    write_file("a.yaml", "scenarios: [{name: 'vm [1]*', command: [sh], expect-exit: 0}]");
    write_file("b's file.yaml", "defaults: {command: [touch, seen], expect-exit: 1}\n"
                                "scenarios: [{name: 'vm [1]*'}, {name: vm 1}]");
    assert_replays(crashtest("suite", "--shard=1/1", "--filter=*", "a.yaml", "b's file.yaml"),
                   "^FAIL +vm \\[1]\\* .*1 case: 1 failed");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(run_replays_whatever_its_words_hold),
        scratch_test(a_scenario_replays_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
