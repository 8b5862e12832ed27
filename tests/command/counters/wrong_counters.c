/* Gives the counters the flaw that the variable FLAW names. */
#include <crashtest/handlers.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier) */
int __real_ct_counters_install(int descriptor);
void __real_ct_counter_set(ct_counter *counter, uint64_t value);

static bool has_flaw(const char *name) {
    const char *flaw = getenv("FLAW");
    return flaw && strcmp(flaw, name) == 0;
}

static struct sigaction right;

static void on_signal(int signo, siginfo_t *info, void *context) {
    if (has_flaw("allocates")) {
        void *volatile block = malloc(4096);
        free(block);
    }
    if (has_flaw("silent") || (has_flaw("main-thread-only") && gettid() != getpid()))
        return;
    right.sa_sigaction(signo, info, context);
    if (has_flaw("twice"))
        right.sa_sigaction(signo, info, context);
    if (has_flaw("dies")) {
        (void)signal(signo, SIG_DFL);
        (void)raise(signo);
    }
}

int __wrap_ct_counters_install(int descriptor) {
    if (has_flaw("unchained"))
        (void)signal(SIGUSR2, SIG_DFL);
    int error = __real_ct_counters_install(descriptor);
    struct sigaction wrong = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO};
    wrong.sa_flags |= has_flaw("interrupts") ? 0 : SA_RESTART;
    if (!has_flaw("absent"))
        sigaction(SIGUSR2, &wrong, &right);
    else
        ct_counters_uninstall();
    return error;
}

void __wrap_ct_counter_set(ct_counter *counter, uint64_t value) {
    __real_ct_counter_set(counter, has_flaw("narrow") ? (uint32_t)value : value);
}
/* NOLINTEND(bugprone-reserved-identifier) */
