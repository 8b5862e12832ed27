/* The steps that are about output, threads and processes. */
#include "programs/actor/actor.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BAD_STEP = 99 };

static char **script;

static void perform(void);

static void write_line(int descriptor, const char *line) {
    const struct iovec pieces[] = {{(char *)line, strlen(line)}, {"\n", 1}};
    if (writev(descriptor, pieces, 2) < 0)
        _exit(BAD_STEP);
}

void say(const char *line) {
    write_line(STDOUT_FILENO, line);
}

static void warn(const char *line) {
    write_line(STDERR_FILENO, line);
}

static void spell(const char *text) {
    while (*text && write(STDOUT_FILENO, text++, 1) == 1) {
    }
}

_Noreturn void idle(void) {
    for (;;)
        pause();
}

static void stay_idle(const char *unused) {
    (void)unused;
    idle();
}

static void spin(const char *unused) {
    (void)unused;
    for (volatile unsigned turns = 0;; turns = turns + 1) {
    }
}

static void silence_stderr(const char *unused) {
    (void)unused;
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
}

static void end(const char *status) {
    exit((int)strtol(status, NULL, 10));
}

NOINLINE void milestone(const char *unused) {
    __asm__ volatile("" : : "r"(unused));
}

static void *go_on(void *name) {
    prctl(PR_SET_NAME, name);
    perform();
    idle();
}

static void start(void *(*body)(void *), const char *argument) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, body, (void *)argument) != 0)
        _exit(BAD_STEP);
}

static void move_to_thread(const char *name) {
    start(go_on, name);
    idle();
}

static void outlive_main(const char *name) {
    start(go_on, name);
    pthread_exit(NULL);
}

static void *chatter(void *unused) {
    (void)unused;
    prctl(PR_SET_NAME, "chatter");
    for (;;)
        say("noise");
    return NULL;
}

static void start_chatter(const char *unused) {
    start(chatter, unused);
}

/* The parent exits cleanly whatever becomes of its child. */
static void move_to_child(const char *unused) {
    (void)unused;
    pid_t child = fork();
    if (child != 0)
        _exit(waitpid(child, NULL, 0) == child ? 0 : BAD_STEP);
}

static void daemonise(const char *unused) {
    (void)unused;
    if (fork() != 0 || setsid() < 0 || fork() != 0)
        _exit(0);
}

static void leave_daemon(const char *descriptor) {
    if (fork() != 0)
        return;
    daemonise(NULL);
    write_line((int)strtol(descriptor, NULL, 10), "");
    idle();
}

static void run_again(const char *unused) {
    (void)unused;
    *--script = "actor";
    execv("/proc/self/exe", script);
}

static void block_signals(const char *unused) {
    (void)unused;
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
}

/* Counts in a vector register and in a general one until a handler has run, and compares them. */
static void keep_state(const char *unused) {
    (void)unused;
    double sum = 0;
    long turns = 0;
    for (say("READY"); !handled; turns++)
        sum += 0.5;
    say(sum * 2 == (double)turns ? "intact" : "damaged");
}

static const step own_steps[] = {
    {"say", say},
    {"warn", warn},
    {"spell", spell},
    {"idle", stay_idle},
    {"spin", spin},
    {"silence", silence_stderr},
    {"exit", end},
    {"milestone", milestone},
    {"thread", move_to_thread},
    {"outlive-main", outlive_main},
    {"chatter", start_chatter},
    {"fork", move_to_child},
    {"daemonise", daemonise},
    {"leave-daemon", leave_daemon},
    {"exec", run_again},
    {"block", block_signals},
    {"keep-state", keep_state},
    {0},
};

static const step *find(const step *steps, const char *name, size_t length) {
    while (steps->name &&
           (strlen(steps->name) != length || strncmp(steps->name, name, length) != 0))
        steps++;
    return steps->name ? steps : NULL;
}

static void perform(void) {
    while (*script) {
        const char *word = *script++;
        size_t length = strcspn(word, "=");
        const step *next = find(own_steps, word, length);
        next = next ? next : find(fault_steps, word, length);
        if (!next)
            _exit(BAD_STEP);
        next->take(word + length + (word[length] != '\0'));
    }
}

int main(int argc, char **argv) {
    (void)argc;
    script = argv + 1;
    perform();
    return 0;
}
