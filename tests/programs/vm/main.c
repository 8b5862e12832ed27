/* A small stand-in for a VM. Its arguments are steps, which it takes in order: `on=HOW` chooses
 * what its handler does. It prints what it has seen itself, for tests to compare with. */
#include "programs/vm/vm.h"

#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define FUNCTION __attribute__((noinline, visibility("default")))

enum { PAGE = 4096, THROWN = 70, REPORTED = 71, NESTED = 72, FAULT_IN_A_BYSTANDER = 73 };

static const char *volatile policy = "";
static volatile int deliveries, depth, stubbornness, sum;
static volatile char *page;
static sigjmp_buf catcher;

void say(const char *line) {
    char text[128];
    if (write(STDOUT_FILENO, text, (size_t)snprintf(text, sizeof text, "%s\n", line)) < 0)
        _exit(errno);
}

FUNCTION void vm_throw(void);
FUNCTION void vm_throw(void) {
    _exit(THROWN);
}

FUNCTION void vm_report(void);
FUNCTION void vm_report(void) {
    void *frames[12];
    say(open("/dev/null", O_WRONLY) < 0 ? strerrorname_np(errno) : "opened");
    backtrace_symbols_fd(frames, backtrace(frames, 12), STDOUT_FILENO);
}

FUNCTION int vm_add(int left, int right);
FUNCTION int vm_add(int left, int right) {
    return left + right;
}

static bool is(const char *name) {
    return strcmp(policy, name) == 0;
}

FUNCTION void vm_handler(int signo, siginfo_t *info, void *context);
FUNCTION void vm_handler(int signo, siginfo_t *info, void *context) {
    deliveries = deliveries + 1;
    if (is("mend") && deliveries > stubbornness)
        mprotect((char *)info->si_addr - (uintptr_t)info->si_addr % PAGE, PAGE,
                 PROT_READ | PROT_WRITE);
    if (is("skip") || is("overshoot"))
        skip_instruction(context, is("overshoot") ? 2 : 0);
    if (is("throw"))
        redirect(context, vm_throw);
    if (is("jump"))
        siglongjmp(catcher, 1);
    if (is("note"))
        say("noted");
    if (is("default"))
        (void)signal(signo, SIG_DFL);
    if (is("report")) {
        depth = depth + 1;
        if (depth > 1)
            _exit(NESTED);
        vm_report();
        _exit(REPORTED);
    }
    if (strncmp(policy, "dump", 4) == 0) {
        dump();
        if (is("dump-and-mend"))
            mprotect((void *)page, PAGE, PROT_READ | PROT_WRITE);
        else if (is("dump-and-crash"))
            *page = 1;
        else
            (void)signal(signo, SIG_DFL);
    }
}

static void handle(const char *how) {
    static char stack[256 * 1024];
    const int signals[] = {SIGSEGV, SIGFPE, SIGILL, SIGBUS, SIGTRAP, SIGSYS, SIGABRT, SIGUSR1};
    const struct sigaction action = {.sa_sigaction = vm_handler,
                                     .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    policy = how;
    sigaltstack(&(stack_t){stack, 0, sizeof stack}, NULL);
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        sigaction(signals[i], &action, NULL);
}

FUNCTION void vm_store(void);
FUNCTION void vm_store(void) {
    *page = 1;
}

FUNCTION void vm_interpret(long stores);
FUNCTION void vm_interpret(long stores) {
    if (sigsetjmp(catcher, 1))
        return;
    for (long i = 0; i < stores; i++) {
        mprotect((void *)page, PAGE, PROT_NONE);
        vm_store();
    }
    sum = vm_add(40, 2);
}

static void *add_for_ever(void *unused) {
    while (vm_add(1, 2) == 3) {
    }
    _exit(FAULT_IN_A_BYSTANDER);
    return unused;
}

static void await_signal(int signo) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, signo);
    sigprocmask(SIG_BLOCK, &set, NULL);
    say("READY");
    sigwait(&set, &signo);
}

static void take(char *step) {
    const char *value = strchr(step, '=') ? strchr(step, '=') + 1 : "0";
    long number = strtol(value, NULL, 10);
    int never[2];
    pthread_t thread;
    step[strcspn(step, "=")] = '\0';
    if (strcmp(step, "on") == 0)
        handle(value);
    else if (strcmp(step, "say") == 0)
        say(value);
    else if (strcmp(step, "run") == 0)
        vm_interpret(number);
    else if (strcmp(step, "stubborn") == 0)
        stubbornness = (int)number;
    else if (strcmp(step, "await") == 0)
        while (!deliveries)
            sched_yield();
    else if (strcmp(step, "adder") == 0)
        pthread_create(&thread, NULL, add_for_ever, NULL);
    else if (strcmp(step, "reporter") == 0)
        prepare_reporter(value);
    else if (strcmp(step, "dump") == 0)
        dump();
    else if (strcmp(step, "sigwait") == 0)
        await_signal((int)number);
    else if (strcmp(step, "idle") != 0 || pipe(never) != 0 || read(never[0], step, 1) != 0)
        abort();
}

int main(int count, char **steps) {
    void *frame;
    backtrace(&frame, 1); /* It loads its library. */
    page = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int i = 1; i < count; i++)
        take(steps[i]);
    printf("deliveries: %d, sum: %d\n", deliveries, sum);
    return 0;
}
