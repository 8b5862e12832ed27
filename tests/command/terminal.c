/* Colour and progress are for a terminal, and for nothing else. */
#include "support/command.h"

#include <signal.h>
#include <unistd.h>

#define ONE_CASE "--filter=sigsegv/null-write"
#define COLOURFUL WORDS("TERM=xterm", "NO_COLOR")

static void assert_shows(launch how, const char *pattern) {
    process run = process_run(how);
    assert_exit(&run, 0);
    assert_matches(run.out, pattern);
    process_free(&run);
}

static void colour_is_for_a_terminal_that_wants_it(void **state) {
    (void)state;
    const char *const *argv = WORDS(CRASHTEST, ONE_CASE);
    const char *coloured = "\033\\[32mPASS \033\\[0m sigsegv/null-write";
    const char *plain = "^[^\033]*PASS  sigsegv/null-write[^\033]*$";
    assert_shows((launch){argv, COLOURFUL, .on_terminal = true}, coloured);
    assert_shows((launch){argv, WORDS("TERM=xterm", "NO_COLOR="), .on_terminal = true}, coloured);
    assert_shows((launch){argv, WORDS("TERM=xterm", "NO_COLOR=1"), .on_terminal = true}, plain);
    assert_shows((launch){argv, WORDS("TERM=dumb", "NO_COLOR"), .on_terminal = true}, plain);
    assert_shows((launch){argv, COLOURFUL, .on_terminal = false}, plain);
}

/* With so many repeats, the run lasts for as long as it takes the progress to appear. */
static void a_long_run_shows_progress_until_ctrl_c(void **state) {
    (void)state;
    process run = process_start((launch){
        WORDS(CRASHTEST, ("--filter=" MODE_DIVIDE "/advance"), "--repeat=100000", "--jobs=1"),
        COLOURFUL, .on_terminal = true});
    process_await(&run, " of ");
    assert_int_equal(write(run.terminal, "\003", 1), 1);
    process_finish(&run);
    assert_int_equal(run.killed_by, SIGINT);
    assert_matches(run.out, "^\r" MODE_DIVIDE "/advance: [0-9]+ of [0-9]{2,4} .*\r +\r$");
    process_free(&run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(colour_is_for_a_terminal_that_wants_it),
        cmocka_unit_test(a_long_run_shows_progress_until_ctrl_c),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
