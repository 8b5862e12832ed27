/* The crashtest command. */
#include "base/msan.h"
#include "checks/table.h"
#include "cli/commands.h"
#include "cli/io/complain.h"
#include "cli/io/output.h"
#include "cli/options/select.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static int show(ct_text *text) {
    bool written = ct_output_write(NULL, text);
    ct_text_free(text);
    return written ? CT_EXIT_PASS : CT_EXIT_ERROR;
}

static int show_help(const ct_cases *built_in) {
    ct_text text = {0};
    ct_text_add(&text, "Crashes child processes on purpose, and proves what happened next.\n\n"
                       "Usage:\n");
    ct_usage usage;
    for (size_t i = 0; (usage = ct_command_usage(i)).name; i++)
        ct_text_add(&text, "  crashtest %s\n      %s\n", usage.value, usage.help);
    ct_options_add_help(&text);
    ct_text_add(&text, "\nModes:");
    ct_add_mode_names(&text, built_in);
    ct_text_add(&text, "\n\nExit status:\n");
    for (size_t i = 0; i < ct_exit_status_count; i++)
        ct_text_add(&text, "  %-3s %s\n", ct_exit_statuses[i].name, ct_exit_statuses[i].help);
    return show(&text);
}

static int show_version(void) {
    ct_text text = {0};
    ct_text_add(&text, "crashtest %s\n", CT_VERSION);
    return show(&text);
}

static int dispatch(ct_cases *built_in, ct_options *options) {
    if (options->help)
        return show_help(built_in);
    if (options->version)
        return show_version();
    return ct_commands_run(built_in, options);
}

/* A caller may have left SIGCHLD ignored, signals blocked, or a standard descriptor closed. */
static void undo_inheritance(void) {
    (void)signal(SIGCHLD, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    int spare;
    while ((spare = open("/dev/null", O_RDWR)) >= 0 && spare <= STDERR_FILENO) {
    }
    if (spare >= 0)
        close(spare);
}

static void do_nothing(int signo) {
    (void)signo;
}

/* A write past the limit on file size then fails with EFBIG, as one to a full disk does with
 * ENOSPC. Unlike SIG_IGN, a handler does not reach the programs under test. */
static void survive_file_size_limit(void) {
    if (signal(SIGXFSZ, do_nothing) == SIG_IGN)
        (void)signal(SIGXFSZ, SIG_IGN);
}

/* The kernel drops a signal that would kill PID 1, as in a container. So the command goes on in a
 * child, and PID 1 passes signals down, and the status up. It returns in the child, or if fork
 * fails. */
static void leave_pid_1(void) {
    static const int passed_on[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    sigset_t awaited;
    sigemptyset(&awaited);
    for (size_t i = 0; i < CT_COUNT(passed_on); i++)
        sigaddset(&awaited, passed_on[i]);
    sigprocmask(SIG_BLOCK, &awaited, NULL);
    pid_t child = fork();
    if (child <= 0) {
        sigprocmask(SIG_UNBLOCK, &awaited, NULL);
        return;
    }
    for (int status;;) {
        int signo = sigwaitinfo(&awaited, NULL);
        if (signo > 0 && signo != SIGCHLD)
            kill(child, signo);
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
            if (ended == child)
                _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
    }
}

int main(int argc, char **argv) {
    ct_msan_enter_harness();
    undo_inheritance();
    if (getpid() == 1)
        leave_pid_1();
    survive_file_size_limit();
    ct_options options;
    ct_cases built_in = {0};
    int status = CT_EXIT_USAGE;
    if (ct_options_parse(&options, argc, argv)) {
        bool listed = ct_cases_add_built_in(&built_in) || ct_complain("out of memory");
        status = listed ? dispatch(&built_in, &options) : CT_EXIT_ERROR;
    }
    ct_cases_free(&built_in);
    ct_options_free(&options);
    return status;
}
