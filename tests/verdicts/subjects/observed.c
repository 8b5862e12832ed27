/* Subjects that would behave differently if crashtest were careless, or that it cannot read. */
#include "verdicts/subjects/steps.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

INSTALLS(reports, report_and_exit, 0)

/* It hangs if its child's writes to the stack show in the parent. */
static ON_FAULT(report_from_a_child) {
    volatile bool is_child = false;
    pid_t child = _Fork();
    if (child == 0) {
        is_child = true;
        _exit(0);
    }
    waitpid(child, NULL, 0);
    while (is_child)
        pause();
    right_die(DELIVERY);
}
INSTALLS(forks, report_from_a_child, SA_ONSTACK)

STEP(idle_with_all_blocked) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    idle();
}

static void *block_and_idle(void *unused) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, SIGSEGV);
    pthread_sigmask(SIG_BLOCK, &only, NULL);
    idle();
    return NULL;
}

STEP(idle_on_a_thread_that_blocks) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, block_and_idle, NULL) == 0)
        pthread_join(thread, NULL);
}

static bool is_debugged(void) {
    FILE *status = fopen("/proc/self/status", "r");
    if (!status)
        abort();
    char line[256] = "";
    while (fgets(line, sizeof line, status) && !strstr(line, "TracerPid:")) {
    }
    (void)fclose(status);
    return strcmp(line, "TracerPid:\t0\n") != 0;
}

STEP(break_if_debugged) {
    if (is_debugged())
        break_here();
}

STEP(raise_if_debugged) {
    if (is_debugged())
        (void)raise(SIGTRAP);
}

STEP(break_if_debugged_and_exit) {
    break_if_debugged();
    exit(2);
}

STEP(break_even_if_not_debugged) {
    (void)is_debugged();
    break_here();
}

STEP(hides_and_reports) {
    prctl(PR_SET_DUMPABLE, 0);
    reports();
}

static ON_FAULT(step_over) {
    right_step(DELIVERY);
}

STEP(hides_and_steps_over) {
    prctl(PR_SET_DUMPABLE, 0);
    install(step_over, 0);
}
