#include "library/cmocka_jump.h"

#include "base/msan.h"
#include "observe/child/child.h"
#include "observe/child/recorder.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier) */
__attribute__((weak)) void _fail(const char *file, int line);
__attribute__((weak)) void _cmocka_run_group_tests(void);
__attribute__((weak)) void _stop(void);
/* NOLINTEND(bugprone-reserved-identifier) */

/* Only in cmocka 2, which prints to a stream that it may have chosen before the fork. */
typedef struct {
    void (*vprint_message)(const char *format, va_list arguments);
    void (*vprint_error)(const char *format, va_list arguments);
} printers;
__attribute__((weak)) void cmocka_set_callbacks(const printers *callbacks);

#define ABORT_SETTING "CMOCKA_TEST_ABORT=1"
#define OWN_FAILURE "crashtest-asks"
#define SKIP_REMARK "the body called cmocka's skip()"

static bool has_cmocka(void) {
    return _fail && _cmocka_run_group_tests;
}

static struct {
    bool is_asking;
    bool is_exiting;
    bool is_bodys_own_exit;
    jmp_buf nothing_to_tell;
} inquiry;

/* Cuts off cmocka's line about the failure that asked for the message. */
static void drop_own_failure(char *message) {
    char *own = strstr(message, OWN_FAILURE);
    char *line = own ? memrchr(message, '[', (size_t)(own - message)) : NULL;
    if (own)
        *(line && own - line < 32 ? line : own) = '\0';
}

static ssize_t take_message(void *cookie, const char *bytes, size_t size) {
    (void)cookie;
    /* exit flushes this stream once more. */
    if (inquiry.is_bodys_own_exit)
        return (ssize_t)size;
    char message[CT_REMARK_SIZE];
    (void)snprintf(message, sizeof message, "%.*s", (int)size, bytes);
    drop_own_failure(message);
    if (!*message && inquiry.is_exiting)
        longjmp(inquiry.nothing_to_tell, 1);
    if (strstr(message, ": Skipped!\n"))
        ct_child_escape(SKIP_REMARK);
    const char *number =
        strstr(message, "Test failed with exception: ") == message ? strrchr(message, '(') : NULL;
    if (number) {
        ct_child_mark_escape(NULL);
        ct_child_facts()->died_in_cmocka = true;
        ct_child_die_by((int)strtol(number + 1, NULL, 10));
    }
    char remark[CT_REMARK_SIZE];
    (void)snprintf(remark, sizeof remark, "a cmocka assertion failed in the body: %.960s", message);
    ct_child_escape(*message ? remark : "the body was left by longjmp or pthread_exit");
}

static void take_formatted(const char *format, va_list arguments) {
    char message[CT_REMARK_SIZE];
    (void)vsnprintf(message, sizeof message, format, arguments);
    take_message(NULL, message, strlen(message));
}

/* cmocka keeps its message to itself until the test is over, unless it is about to abort. So fail
 * once more with that setting, and catch the message on its way out. After skip() it does not
 * abort but leaves the test again, which leads back here. */
void ct_cmocka_explain_jump(void) {
    static char *abort_environment[] = {ABORT_SETTING, NULL};
    if (!has_cmocka())
        return;
    if (inquiry.is_asking)
        ct_child_escape(SKIP_REMARK);
    inquiry.is_asking = true;
    ct_child_mark_escape("a cmocka assertion failed in the body");
    if (cmocka_set_callbacks) {
        cmocka_set_callbacks(&(printers){.vprint_error = take_formatted});
    } else {
        FILE *catcher = fopencookie(NULL, "w", (cookie_io_functions_t){.write = take_message});
        if (!catcher)
            return;
        stderr = catcher;
    }
    environ = abort_environment;
    _fail(OWN_FAILURE, 0);
}

/* stop() leaves no message, so only the stack tells its exit from the body's own. */
static bool is_stopping_another_thread(void) {
    void *frames[8];
    Dl_info caller;
    for (int i = _stop && gettid() != getpid() ? backtrace(frames, 8) : 0; i-- > 0;)
        if (dladdr((char *)frames[i] - 1, &caller) && caller.dli_saddr == (void *)_stop)
            return true;
    return false;
}

/* On a thread that runs no test, cmocka has nowhere to jump to, and exits. */
static void explain_exit(int status, void *unused) {
    (void)unused;
    FILE *own_stderr = stderr;
    char **own_environment = environ;
    if (status != (cmocka_set_callbacks ? EXIT_FAILURE : -1) || inquiry.is_bodys_own_exit)
        return;
    ct_msan_enter_harness();
    if (is_stopping_another_thread())
        ct_child_escape("the body called cmocka's stop()");
    if (setjmp(inquiry.nothing_to_tell) == 0) {
        inquiry.is_exiting = true;
        on_exit(explain_exit, NULL);
        ct_cmocka_explain_jump();
        ct_child_escape("the body called exit, as a failed cmocka assertion does");
    }
    inquiry.is_bodys_own_exit = true;
    ct_child_mark_escape(NULL);
    if (cmocka_set_callbacks)
        cmocka_set_callbacks(&(printers){0});
    stderr = own_stderr;
    environ = own_environment;
    ct_msan_leave_harness();
}

void ct_cmocka_enter_child(void) {
    if (!has_cmocka())
        return;
    /* Not setenv, whose lock another thread of the host may have held. */
    for (char **setting = environ; setting && *setting; setting++)
        if (strcmp(*setting, ABORT_SETTING) == 0)
            *setting = "CMOCKA_TEST_ABORT=0";
    on_exit(explain_exit, NULL);
}
