/* Handlers that each break one standing rule, on every signal. Built with UBSan. */
#include "subjects/parts.h"

#include <limits.h>
#include <unistd.h>

static part *volatile conduct = right_handle;

static void handle(const delivery *signal) {
    conduct(signal);
}

static void install_breaking_from(int install, part *wrong) {
    static int installs;
    if (++installs >= install)
        conduct = wrong;
    install_parts((parts){.handle = handle});
}

/* Defines NAME, and NAME_once_reinstalled, which is right until it is installed a second time. */
#define BREAKS_A_RULE(name, wrong)                                                                 \
    EXPORT void name(void) {                                                                       \
        install_breaking_from(1, wrong);                                                           \
    }                                                                                              \
    EXPORT void name##_once_reinstalled(void) {                                                    \
        install_breaking_from(2, wrong);                                                           \
    }

BREAKS_A_RULE(hangs, hang)
BREAKS_A_RULE(loops, do_nothing)

static void recurse(const delivery *signal) {
    conduct(signal);
    conduct = recurse; /* or it would be a tail call */
}
BREAKS_A_RULE(recurses, recurse)

static void resume_at_nothing(const delivery *signal) {
    set_pc(signal, 0x1230);
}
BREAKS_A_RULE(resumes_at_nothing, resume_at_nothing)

/* Without the reset, a handler of SIGFPE would be entered again for the SIGSEGV. */
static void read_missing_name(const delivery *signal) {
    (void)signal;
    const char *volatile name = (const char *)0x18;
    set_action(SIGSEGV, SIG_DFL);
    _exit(*name);
}
BREAKS_A_RULE(crashes, read_missing_name)

/* It is right in all else, so only the finding can fail it. */
static void overflow_an_int(const delivery *signal) {
    volatile int count = INT_MAX;
    count = count + signal->signo;
    right_handle(signal);
}
BREAKS_A_RULE(overflows_an_int, overflow_an_int)

/* UBSan's first report allocates, so with the heap locked the handler above only hangs. */
static void print_a_finding(const delivery *signal) {
    static const char line[] = "vm.c:7:11: runtime error: signed integer overflow: 2147483647 + 1 "
                               "cannot be represented in type 'int'\n";
    (void)!write(STDERR_FILENO, line, sizeof line - 1);
    right_handle(signal);
}
BREAKS_A_RULE(prints_a_finding, print_a_finding)
