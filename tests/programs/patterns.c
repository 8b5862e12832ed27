/* Regular expressions: none is misread, and none makes unbounded work. */
#include "programs/runs.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

static void check_pattern(int status, const char *shown, const char *pattern, const char *file) {
    char option[256];
    (void)snprintf(option, sizeof option, "--expect-stdout=%s", pattern);
    assert_run(status, shown, option, "--expect-exit=0", "--", "cat", file);
}

static void what_would_be_misread_is_refused(void **state) {
    (void)state;
    static const char *const rows[][2] = {
        {"pid \\d+", "write \\[0-9]"},
        {"[\\d.]+", "write \\[0-9]"},
        {"[\\w-]", "alnum"},
        {"a\\nb", "space"},
        {"\\x41", "no meaning"},
        {"can\\'t", "quote"},
        {"[^\\]]", "put ] first"},
        {"[:digit:]+", "two pairs"},
        {"a.+?b", "lazy"},
        {"Fatal|", "empty alternative"},
        {"|Fatal", "empty alternative"},
        {"a||b", "empty alternative"},
        {"^(a|)", "empty alternative"},
        {"(a{999}){999}", "limit of 5000"},
    };
    for (size_t i = 0; i < COUNT(rows); i++)
        check_pattern(REFUSED, rows[i][1], rows[i][0], "/dev/null");
    assert_run(REFUSED, "0-9", "--crash=abort", "--ready=stdout:\\d", "--expect-death", "--", "sh");
}

/* A text's length and a pattern's choices decide how it is searched, but never what is found. */
static void a_pattern_means_the_same_in_any_text(void **state) {
    (void)state;
    static const struct {
        const char *pattern;
        int status;
    } rows[] = {
        {"^one two$", PASSES},   {"two.three", PASSES},
        {"one.*^three", PASSES}, {"^one.*end", FAILS},
        {"^$", FAILS},           {"^one[^x]*d$", FAILS},
        {"tw(o|) *.t", PASSES},  {"\\bt\\w+\\s", PASSES},
        {"\\<hree", FAILS},      {"[(]3) [\\]d", PASSES},
        {"e{2}.*?d", PASSES},    {"e{3}", FAILS},
        {"end.\\b", FAILS},      {"one.{0,300}end", PASSES},
        {"one.{300}", FAILS},    {"[[=t=]]wo**", PASSES},
    };
    assert_shell("printf 'first\\none two\\nthree (3) \\\\d end\\n' >short; "
                 "{ seq 2000; cat short; } >long");
    for (size_t i = 0; i < COUNT(rows); i++) {
        char with_many_choices[128];
        (void)snprintf(with_many_choices, sizeof with_many_choices, "%s|Q.{40}Q", rows[i].pattern);
        check_pattern(rows[i].status, "1 case", rows[i].pattern, "short");
        check_pattern(rows[i].status, "1 case", rows[i].pattern, "long");
        check_pattern(rows[i].status, "1 case", with_many_choices, "long");
    }
    check_pattern(PASSES, "1 case", "(e)\\1", "long");
    check_pattern(FAILS, "1 case", "(o)\\1", "short");
}

/* A search that ran out of time would be an error. */
static void a_long_text_is_searched_in_time(void **state) {
    (void)state;
    assert_shell("head -c 500000 /dev/zero | tr '\\0' '(' >same; "
                 "seq 100000 | tr -d '\\n' | tr 0-9 aaaaabbbbb >mixed");
    check_pattern(FAILS, "does not", "[(].*x$", "same");
    check_pattern(FAILS, "does not", "a[ab]{40}x", "mixed");
}

#define ENDLESS "--expect-stdout=(.*)(.*)(.*)\\3\\2\\1[xy]"

static void a_search_ends_with_the_timeout(void **state) {
    (void)state;
    assert_run(IN_ERROR, "out of memory or time", "--timeout=1", ENDLESS, "--expect-exit=0", "--",
               "seq", "-s,", "5000");
}

/* Every descendant inherits the pipe, so it hangs up only when the last of them is gone. */
static void a_search_ends_with_the_command(void **state) {
    (void)state;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    char path[32];
    (void)snprintf(path, sizeof path, "/dev/fd/%d", ends[1]);
    process run = process_start(
        (launch){.argv = WORDS(CRASHTEST, "run", "--timeout=600", ENDLESS, "--expect-exit=0", "--",
                               SHELL("seq -s, 5000; echo >\"$1\""), path)});
    close(ends[1]);
    assert_int_equal(read(ends[0], &(char){0}, 1), 1);
    assert_int_equal(kill(run.id, SIGKILL), 0);
    process_finish(&run);
    assert_int_equal(poll(&(struct pollfd){.fd = ends[0]}, 1, 60000), 1);
    close(ends[0]);
    process_free(&run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(what_would_be_misread_is_refused),
        scratch_test(a_pattern_means_the_same_in_any_text),
        scratch_test(a_long_text_is_searched_in_time),
        scratch_test(a_search_ends_with_the_timeout),
        scratch_test(a_search_ends_with_the_command),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
