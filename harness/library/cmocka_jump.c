#include "library/cmocka_jump.h"

#include "observe/child/child.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier) */
__attribute__((weak)) void _fail(const char *file, int line);
__attribute__((weak)) void _cmocka_run_group_tests(void);
/* NOLINTEND(bugprone-reserved-identifier) */

#define ABORT_SETTING "CMOCKA_TEST_ABORT=1"
#define OWN_FAILURE "crashtest-asks"

static bool has_cmocka(void) {
    return _fail && _cmocka_run_group_tests;
}

/* Not setenv, whose lock another thread of the host may have held. */
void ct_cmocka_disable_abort(void) {
    for (char **setting = environ; has_cmocka() && setting && *setting; setting++)
        if (strcmp(*setting, ABORT_SETTING) == 0)
            *setting = "CMOCKA_TEST_ABORT=0";
}

/* The message so far is cmocka's, and ends with a line about the failure that asked for it. */
static ssize_t take_message(void *cookie, const char *bytes, size_t size) {
    (void)cookie;
    char message[CT_REMARK_SIZE];
    (void)snprintf(message, sizeof message, "%.*s", (int)size, bytes);
    char *own = strstr(message, OWN_FAILURE);
    char *line = own ? memrchr(message, '[', (size_t)(own - message)) : NULL;
    if (own)
        *(line && own - line < 32 ? line : own) = '\0';
    const char *number =
        strstr(message, "Test failed with exception: ") == message ? strrchr(message, '(') : NULL;
    if (number) {
        ct_child_mark_escape(NULL);
        ct_child_die_by((int)strtol(number + 1, NULL, 10));
    }
    char remark[CT_REMARK_SIZE];
    (void)snprintf(remark, sizeof remark, "a cmocka assertion failed in the body: %.960s", message);
    ct_child_escape(*message ? remark : "the body was left by longjmp or pthread_exit");
}

/* cmocka keeps its message to itself until the test is over, unless it is about to abort. So fail
 * once more with that setting, and catch the message on its way out. After skip() it does not
 * abort but jumps again, which leads back here. */
void ct_cmocka_explain_jump(void) {
    static bool asked;
    static char *abort_environment[] = {ABORT_SETTING, NULL};
    if (!has_cmocka())
        return;
    if (asked)
        ct_child_escape("the body called cmocka's skip()");
    asked = true;
    ct_child_mark_escape("a cmocka assertion failed in the body");
    FILE *catcher = fopencookie(NULL, "w", (cookie_io_functions_t){.write = take_message});
    if (!catcher)
        return;
    stderr = catcher;
    environ = abort_environment;
    _fail(OWN_FAILURE, 0);
}
