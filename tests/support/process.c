#include "support/process.h"

#include "testing.h"

#include <errno.h>
#include <fcntl.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utmp.h>

enum { CANNOT_EXECUTE = 127 };

/* The tests may themselves run in the background, where a shell ignores SIGINT. */
static void restore_signals(void) {
    for (int signo = 1; signo < NSIG; signo++)
        (void)signal(signo, SIG_DFL);
}

static void change_environment(const char *const *changes) {
    for (; changes && *changes; changes++) {
        if (strchr(*changes, '='))
            putenv((char *)*changes);
        else
            unsetenv(*changes);
    }
}

static _Noreturn void become(const launch *how, const process *self, int terminal) {
    if (how->on_terminal) {
        close(self->terminal);
        login_tty(terminal);
    } else {
        setsid();
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        dup2(self->out_file, STDOUT_FILENO);
        dup2(self->err_file, STDERR_FILENO);
    }
    restore_signals();
    change_environment(how->environment);
    if (how->prepare)
        how->prepare();
    execvp(how->argv[0], (char *const *)how->argv);
    perror(how->argv[0]);
    _exit(CANNOT_EXECUTE);
}

/* Otherwise a typed Ctrl-C is echoed, and discards output, in a race with the program's own. */
static int open_quiet_terminal(int *master) {
    int terminal = -1;
    struct termios modes;
    assert_return_code(openpty(master, &terminal, NULL, NULL, NULL), errno);
    assert_return_code(tcgetattr(terminal, &modes), errno);
    modes.c_lflag = (modes.c_lflag | NOFLSH) & ~(tcflag_t)ECHO;
    assert_return_code(tcsetattr(terminal, TCSANOW, &modes), errno);
    return terminal;
}

process process_start(launch how) {
    process started = {.terminal = -1,
                       .out = strdup(""),
                       .err = strdup(""),
                       .out_file = memfd_create("out", MFD_CLOEXEC),
                       .err_file = memfd_create("err", MFD_CLOEXEC)};
    if (!started.out || !started.err)
        abort();
    assert_true(started.out_file >= 0 && started.err_file >= 0);
    int terminal = how.on_terminal ? open_quiet_terminal(&started.terminal) : -1;
    started.id = fork();
    assert_return_code(started.id, errno);
    if (started.id == 0)
        become(&how, &started, terminal);
    if (how.on_terminal)
        close(terminal);
    return started;
}

/* Returns false at the end, which a terminal tells by an error. */
static bool read_more(int file, char **text) {
    enum { BLOCK = 65536 };
    size_t size = strlen(*text);
    char *grown = realloc(*text, size + BLOCK + 1);
    if (!grown)
        abort();
    ssize_t got = TEMP_FAILURE_RETRY(read(file, grown + size, BLOCK));
    grown[size + (size_t)(got > 0 ? got : 0)] = '\0';
    *text = grown;
    return got > 0;
}

static void read_and_close(int file, char **text) {
    lseek(file, 0, SEEK_SET);
    while (read_more(file, text)) {
    }
    close(file);
}

void process_await(process *running, const char *text) {
    while (!strstr(running->out, text))
        if (!read_more(running->terminal, &running->out))
            fail_msg("the terminal never showed \"%s\", only:\n%s", text, running->out);
}

void process_finish(process *running) {
    if (running->terminal >= 0)
        read_and_close(running->terminal, &running->out);
    int status = 0;
    assert_int_equal(TEMP_FAILURE_RETRY(waitpid(running->id, &status, 0)), running->id);
    running->exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    running->killed_by = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    read_and_close(running->out_file, &running->out);
    read_and_close(running->err_file, &running->err);
    /* A sanitizer exits with 1, as a failed case does. */
    const char *errors = running->terminal >= 0 ? running->out : running->err;
    if (strstr(errors, "Sanitizer:") || strstr(errors, ": runtime error: "))
        fail_msg("a sanitizer reported:\n%s", errors);
}

process process_run(launch how) {
    process running = process_start(how);
    process_finish(&running);
    return running;
}

void process_free(process *finished) {
    free(finished->out);
    free(finished->err);
}

void check_exit(const process *finished, int status, const char *file, int line) {
    if (finished->exit_status == status)
        return;
    (void)fprintf(stderr, "expected exit status %d, but saw %d (signal %d), after:\n%s%s\n", status,
                  finished->exit_status, finished->killed_by, finished->out, finished->err);
    _fail(file, line);
}
