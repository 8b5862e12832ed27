/* The claim that lets integer division by zero go on. All of it is async-signal-safe. */
#include <crashtest/handlers.h>

#include <stdatomic.h>

#include "handlers/processor.h"
#include "handlers/thread_local.h"

static atomic_bool only_chosen_threads;
static CT_EAGER_THREAD_LOCAL atomic_bool thread_is_chosen;

static bool claim_divide(int signo, siginfo_t *info, void *context) {
    (void)signo;
    if (atomic_load(&only_chosen_threads) && !atomic_load(&thread_is_chosen))
        return false;
    return ct_step_over_divide(info, context);
}

int ct_div_install(void) {
    return ct_chain_install(SIGFPE, claim_divide);
}

int ct_div_uninstall(void) {
    return ct_chain_uninstall(SIGFPE, claim_divide);
}

void ct_div_limit_threads(bool limited) {
    atomic_store(&only_chosen_threads, limited);
}

void ct_div_choose_thread(bool chosen) {
    atomic_store(&thread_is_chosen, chosen);
}
