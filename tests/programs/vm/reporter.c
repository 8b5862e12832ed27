/* Crash reporters that attach with ptrace, as Breakpad and Crashpad do. */
#include "programs/vm/vm.h"

#include <dirent.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *style = "";
static pid_t crashed;
static int requests[2], answers[2];

static bool is(const char *name) {
    return strcmp(style, name) == 0;
}

static int attach_to_all(void *unused) {
    char path[64];
    pid_t threads[16];
    size_t count = 0;
    bool has_all = true;
    (void)unused;
    (void)snprintf(path, sizeof path, "/proc/%d/task", crashed);
    DIR *tasks = opendir(path);
    for (const struct dirent *task; tasks && count < 16 && (task = readdir(tasks));) {
        pid_t thread = (pid_t)strtol(task->d_name, NULL, 10);
        if (!thread)
            continue;
        threads[count++] = thread;
        has_all &= ptrace(PTRACE_ATTACH, thread, 0, 0) == 0 &&
                   waitpid(thread, NULL, __WALL) == thread &&
                   ptrace(PTRACE_PEEKDATA, thread, &style, 0) == (long)style;
    }
    say(has_all && count ? "dumped" : "refused");
    if (is("killer"))
        kill(crashed, SIGKILL);
    while (count && !is("forgetful"))
        ptrace(PTRACE_DETACH, threads[--count], 0, 0);
    return 0;
}

static _Noreturn void serve(void) {
    char byte;
    close(requests[1]);
    while (read(requests[0], &byte, 1) == 1 && attach_to_all(NULL) == 0 &&
           write(answers[1], &byte, 1) == 1) {
    }
    _exit(0);
}

void prepare_reporter(const char *kind) {
    style = kind;
    crashed = getpid();
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    if (is("server") && pipe(requests) == 0 && pipe(answers) == 0 && fork() == 0)
        serve();
}

void dump(void) {
    static char stack[256 * 1024] __attribute__((aligned(16)));
    char byte = 0;
    if (is("server")) {
        if (write(requests[1], &byte, 1) != 1 || read(answers[0], &byte, 1) != 1)
            say("the server is gone");
        return;
    }
    pid_t child = is("clone")
                      ? clone(attach_to_all, stack + sizeof stack, CLONE_FS | CLONE_UNTRACED, NULL)
                      : fork();
    if (child == 0)
        _exit(attach_to_all(NULL));
    waitpid(child, NULL, __WALL);
}
