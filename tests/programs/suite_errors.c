/* A bad suite file is refused with its line and the cause, before anything runs. */
#include "programs/runs.h"

#include <stdio.h>
#include <unistd.h>

/* Line 2 is a sound scenario, which leaves a file if it runs. */
#define FIRST "scenarios:\n- {name: first, command: [touch, ran], expect-exit: 0}\n"
#define SECOND FIRST "- name: second\n  command: [sh]\n  expect-death: true\n  "

static void assert_refused(const char *text, const char *pattern) {
    char whole[256];
    (void)snprintf(whole, sizeof whole, "a\\.yaml:%s", pattern);
    write_file("a.yaml", text);
    assert_command(REFUSED, whole, "suite", "a.yaml");
    assert_int_not_equal(access("ran", F_OK), 0);
}

static void each_mistake_is_named(void **state) {
    (void)state;
    static const char *const rows[][2] = {
        {"", "1: a suite must be a mapping"},
        {"- a", "1: a suite must be a mapping.*not a list"},
        {"format: 2\nnovelty: 1", "1: the format is '2'.*only format 1"},
        {"scenarios: []", "1: scenarios must be a list"},
        {"senarios: []", "1: unknown key 'senarios'.*'scenarios'"},
        {"scenarios: [a]", "1: a scenario must be a mapping"},
        {FIRST "\t- a", "3: this is not valid YAML.*with a tab"},
        {"```yaml\n" FIRST, "1: .*Markdown fence"},
        {"format:\u00a01\n" FIRST, "2: .*no-break space"},
        {FIRST "# \xff\n", "3: this is not valid YAML.*UTF-8"},
        {FIRST "---\na: b", "3: a second document"},
        {FIRST "- *other", "3: an alias"},
        {FIRST "- {command: [sh]}", "3: the scenario needs a name"},
        {FIRST "- {name: b, expect-exit: 0}", "3: the scenario has no command"},
        {FIRST "- {name: b, command: [sh]}", "3: nothing is expected"},
        {FIRST "- {name: b, command: sh -c true}", "3: command must be a list"},
        {FIRST "- {name: b, command: []}", "3: command must have from 1"},
        {FIRST "- {name: b, command: [sh, [a]]}", "3: command must be a single value"},
        {FIRST "- {name: b, command: [\"a\\0\"]}", "3: a value holds a NUL"},
        {FIRST "- {name: b, command: [./absent], expect-exit: 0}", "3: cannot run './absent'"},
        {FIRST "- {name: first, command: [sh], expect-exit: 0}", "3: the case name 'first' is rep"},
        {FIRST "defaults: {name: a}", "3: unknown key 'name' in defaults"},
        {FIRST "defaults: {expect-exit: no}", "3: expect-exit takes a status"},
        {SECOND "expect-stdrr: a", "6: unknown key 'expect-stdrr'.*'expect-stderr'"},
        {SECOND "expect_signal: a", "6: unknown key.*'expect-signal'"},
        {SECOND "signal: a", "6: unknown key.*'expect-signal'"},
        {SECOND "Name: again", "6: the key 'Name' is repeated; it is on line 3"},
        {SECOND "crash: [abort, oops]", "6: crash knows no 'oops'"},
        {SECOND "crash: [abort, abort]", "3: the case name 'second/abort' is repeated"},
        {SECOND "crash: []", "6: crash must have from 1"},
        {SECOND "ready: {stdout: READY}", "6: ready must be a single value, not a mapping"},
        {SECOND "ready: stdout:READY", "3: .*no crash is named"},
        {SECOND "expect-stderr:", "6: expect-stderr must be a single value, not nothing"},
        {SECOND "expect-stderr: [a, (]", "6: expect-stderr has a bad regular expression"},
        {SECOND "expect-signal: [segv]", "6: expect-signal must be a single value, not a list"},
        {SECOND "expect-exit: 0", "3: expect-death and expect-exit cannot both hold"},
        {SECOND "scratch: maybe", "6: scratch must be true or false"},
        {SECOND "timeout: 5s", "6: timeout takes seconds"},
        {SECOND "known-failure: true", "6: known-failure takes the reason"},
        {SECOND "env: [A=b]", "6: env must be a mapping"},
        {SECOND "env: {A=b: c}", "6: 'A=b' cannot be a variable's name"},
        {SECOND "env: {A: b, A: c}", "6: the key 'A' is repeated"},
        {SECOND "requires: {a: b}", "6: requires must be a single value"},
        {SECOND "\"\\e[2J\": a", "6: unknown key '\\\\x1b"},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        assert_refused(rows[i][0], rows[i][1]);
}

/* `middle` is a format that may take the number of the repeat. */
static void assert_refused_repeats(const char *start, const char *middle, int count,
                                   const char *end, const char *pattern) {
    FILE *file = fopen("a.yaml", "w");
    assert_non_null(file);
    (void)fputs(start, file);
    for (int i = 0; i < count; i++)
        (void)fprintf(file, middle, i);
    (void)fputs(end, file);
    assert_int_equal(fclose(file), 0);
    assert_command(REFUSED, pattern, "suite", "a.yaml");
}

static void each_limit_is_named(void **state) {
    (void)state;
    assert_refused_repeats("a: ", "[%d, ", 100000, "", "a.yaml:1: .*limit of 16 levels");
    assert_refused_repeats(SECOND "env:\n", "    V%d: a\n", 257, "", "limit of 256 keys");
    assert_refused_repeats(SECOND "expect-stdout:\n", "  - a%d\n", 33, "", "from 1 to 32 items");
    assert_refused_repeats(SECOND "expect-stdout: ", "%04d", 1025, "", "at most 4096 bytes");
    assert_refused_repeats(FIRST "- {name: b, command: [", "%d,", 1025, "]}", "1 to 1024 items");
    assert_command(REFUSED, "limit of 64 MiB", "suite", "/dev/zero");
}

static void a_value_that_would_be_misread_spoils_only_its_scenario(void **state) {
    (void)state;
    static const char *const rows[][2] = {
        {SECOND "requires: sh, cat", "requires takes one name, or a list"},
        {SECOND "requires: [sh cat]", "requires takes one name"},
        {SECOND "requires: python3>=3.9", "requires takes one name"},
        {SECOND "expect-stderr: pid \\d+", "expect-stderr has a bad.*\\[0-9]"},
        {SECOND "expect-file: 'log:a|'", "expect-file has a bad.*empty alternative"},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        char whole[256];
        (void)snprintf(whole, sizeof whole, "PASS +first.*ERROR second +a.yaml:6: %s", rows[i][1]);
        write_file("a.yaml", rows[i][0]);
        assert_command(IN_ERROR, whole, "suite", "a.yaml");
    }
    write_file("a.yaml", "defaults: {command: [sh], expect-stdout: '\\d'}\n"
                         "scenarios: [{name: a}, {name: b}, {name: c, expect-stdout: ^$, "
                         "expect-exit: 0}]");
    assert_command(IN_ERROR, "1 passed, 2 in error", "suite", "a.yaml");
}

static void a_later_bad_file_stops_an_earlier_good_one(void **state) {
    (void)state;
    write_file("a.yaml", FIRST);
    assert_command(REFUSED, "b.yaml: No such file", "suite", "a.yaml", "b.yaml");
    assert_command(REFUSED, "Is a directory", "suite", "a.yaml", ".");
    assert_command(REFUSED, "at least one file", "suite");
    assert_int_not_equal(access("ran", F_OK), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(each_mistake_is_named),
        scratch_test(each_limit_is_named),
        scratch_test(a_value_that_would_be_misread_spoils_only_its_scenario),
        scratch_test(a_later_bad_file_stops_an_earlier_good_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
