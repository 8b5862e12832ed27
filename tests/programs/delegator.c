/* Crashes, and its handler has another thread write the report. */
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static int request[2];
static volatile int has_begun;

__attribute__((noinline, used)) static void write_report(void) {
    has_begun = 1;
}

static void *work(void *unused) {
    char byte;
    void (*volatile report)(void) = write_report;
    if (read(request[0], &byte, 1) == 1)
        report();
    _exit(3);
    return unused;
}

static void on_fault(int signo) {
    if (write(request[1], "", 1) != 1)
        _exit(signo);
    /* Lets the worker get ahead of the sleep. */
    for (int i = 0; i < 20; i++)
        (void)getppid();
    for (;;)
        pause();
}

int main(void) {
    pthread_t worker;
    int *volatile nowhere = NULL;
    if (pipe(request) || pthread_create(&worker, NULL, work, NULL))
        return 1;
    (void)signal(SIGSEGV, on_fault);
    *nowhere = 1; /* NOLINT(clang-analyzer-core.NullDereference) */
    return 0;
}
