/* The steps that fault, or install a handler. */
#include "programs/actor/actor.h"
#include "support/processor.h"

#include <crashtest/attributes.h>

#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { HANDLERS_STATUS = 7, STORM = 1200, LONGEST_FUNCTION = 256 };
enum { HOLE_SIZE = 128 * 1024, VDSO_TARGET = 8 };

volatile sig_atomic_t handled;
static _Thread_local sigjmp_buf *recovery;
static atomic_uint harmless_faults;

NOINLINE CT_NO_SANITIZE void write_null(const char *unused) {
    (void)unused;
    volatile int *volatile nowhere = NULL;
    *nowhere = 1; /* NOLINT(clang-analyzer-core.NullDereference) */
}

NOINLINE CT_NO_SANITIZE void divide(const char *unused) {
    (void)unused;
    volatile int zero = 0;
    volatile int seven = 7;
    seven = seven / zero; /* NOLINT(clang-analyzer-core.DivideZero) */
    ON_AARCH64(__asm__ volatile("udf 0"));
}

static void give_up(const char *unused) {
    (void)unused;
    abort();
}

static void use_freed(const char *unused) {
    (void)unused;
    volatile char *volatile block = malloc(1);
    free((char *)block);
    *block = 1; /* NOLINT(clang-analyzer-unix.Malloc) */
}

static void leak(const char *unused) {
    (void)unused;
    /* Several, since a stale register may still point at the last. */
    static void *volatile latest;
    for (int i = 0; i < 8; i++)
        latest = malloc(64);
    (void)latest;
}

/* The same signal, code and address as the null-write crasher. */
static void probe(const char *unused) {
    sigjmp_buf here;
    recovery = &here;
    if (sigsetjmp(here, 1) == 0)
        write_null(unused);
    recovery = NULL;
    harmless_faults++;
}

/* Ends deeper than a probe's handler was. The hole leaves that handler's frame whole. */
static NOINLINE void go_deep(const char *then) {
    void *volatile hole = __builtin_alloca(HOLE_SIZE);
    if (strcmp(then, "exit") == 0)
        exit(HANDLERS_STATUS);
    if (strcmp(then, "vdso") == 0)
        time((time_t *)VDSO_TARGET);
    divide(then);
    (void)hole;
}

static void delete_own_file(const char *path) {
    unlink(path);
}

static void keep_probing(const char *unused) {
    for (;;)
        probe(unused);
}

static void *probe_beside(void *unused) {
    keep_probing(unused);
    return NULL;
}

static void start_prober(const char *unused) {
    pthread_t thread;
    pthread_create(&thread, NULL, probe_beside, (void *)unused);
    while (harmless_faults == 0) {
    }
}

NOINLINE void recover_from_probe(void) {
    siglongjmp(*recovery, 1);
}

NOINLINE void write_report(void) {
    int file = open("report.log", O_WRONLY | O_CREAT | O_TRUNC, 0666);
    if (write(file, "fatal error\n", 12) == 12)
        say("reported");
    close(file);
}

static const char *manner;

static bool is(const char *name) {
    return strcmp(manner, name) == 0;
}

NOINLINE void on_fault(int signo, siginfo_t *info, void *context) {
    (void)info;
    if (recovery && faulting_pc(context) - (uintptr_t)write_null < LONGEST_FUNCTION)
        recover_from_probe();
    if (is("skip")) {
        if (signo != SIGTRAP && signo != SIGSYS)
            skip_undefined_instruction(context);
        handled = 1;
        return;
    }
    /* So many that the timeline loses its middle. */
    for (unsigned until = harmless_faults + STORM; is("dawdle") && harmless_faults < until;) {
    }
    if (is("hang")) {
        say("stuck");
        idle();
    }
    if (is("exit"))
        exit(HANDLERS_STATUS);
    if (is("report"))
        write_report();
    if (!is("return"))
        abort();
}

static void handle(const char *how) {
    manner = how;
    const struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
    const int signals[] = {SIGSEGV, SIGFPE, SIGILL, SIGBUS, SIGTRAP, SIGSYS};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        sigaction(signals[i], &action, NULL);
}

const step fault_steps[] = {
    {"null-write", write_null},
    {"divide", divide},
    {"abort", give_up},
    {"use-freed", use_freed},
    {"leak", leak},
    {"handle", handle},
    {"probe", probe},
    {"go-deep", go_deep},
    {"delete", delete_own_file},
    {"keep-probing", keep_probing},
    {"prober", start_prober},
    {"undefined", execute_undefined_instruction},
    {0},
};
