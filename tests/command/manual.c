/* The man page and the bash completion, as man and bash read them. */
#include "support/command.h"

#include <stdio.h>
#include <string.h>

static process complete(const char *words) {
    char script[512];
    (void)snprintf(
        script, sizeof script,
        "source \"$0\"; COMP_WORDS=(crashtest %s); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); "
        "_crashtest; echo \"${COMPREPLY[*]}\"",
        words);
    return process_run((launch){.argv = WORDS("bash", "-c", script, (MANUAL "/crashtest.bash"))});
}

static void both_have_every_option_of_the_help(void **state) {
    (void)state;
    process help = crashtest("--help");
    process offered = complete("--");
    process page = process_run((launch){WORDS("man", "--warnings", "-l", (MANUAL "/crashtest.1")),
                                        .environment = WORDS("LC_ALL=C", "MANWIDTH=200")});
    assert_exit(&page, 0);
    assert_string_equal(page.err, "");
    size_t options = 0;
    for (const char *at = help.out; (at = strstr(at, "\n  --")); at++, options++) {
        char name[64];
        (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(at + 3, "= "), at + 3);
        assert_matches(page.out, name);
        assert_matches(offered.out, name);
    }
    assert_true(options > 30);
    process_free(&help);
    process_free(&offered);
    process_free(&page);
}

static void bash_completes_commands_and_values(void **state) {
    (void)state;
    static const char *const rows[][2] = {
        {"su", "suite\n"},
        {"--mode = sigf", "sigfpe\n"},
        {"--mode=sigfpe,sigb", "--mode=sigfpe,sigbus\n"},
        {"--format =", "console json tap junit\n"},
        {"run --crash = null-w", "null-write\n"},
        {"--filter = sigfpe/adv", "sigfpe/advance\n"},
        {"run -- prog --he", "\n"},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        process run = complete(rows[i][0]);
        assert_string_equal(run.out, rows[i][1]);
        process_free(&run);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_have_every_option_of_the_help),
        cmocka_unit_test(bash_completes_commands_and_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
