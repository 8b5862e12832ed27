#include "handlers/fault_mask.h"

CT_EAGER_THREAD_LOCAL atomic_bool ct_faults_may_be_blocked;

static bool blocks_faults(const sigset_t *mask) {
    return sigismember(mask, SIGSEGV) || sigismember(mask, SIGBUS);
}

bool ct_faults_enter_handler(int signo, const sigset_t *mask) {
    bool before = atomic_load(&ct_faults_may_be_blocked);
    if (signo == SIGSEGV || signo == SIGBUS || blocks_faults(mask))
        atomic_store(&ct_faults_may_be_blocked, true);
    return before;
}

void ct_faults_unblock(sigset_t *before) {
    sigset_t faults;
    sigemptyset(&faults);
    sigaddset(&faults, SIGSEGV);
    sigaddset(&faults, SIGBUS);
    pthread_sigmask(SIG_UNBLOCK, &faults, before);
}

void ct_faults_block_again(const sigset_t *before) {
    bool were_blocked = blocks_faults(before);
    if (were_blocked)
        pthread_sigmask(SIG_SETMASK, before, NULL);
    atomic_store(&ct_faults_may_be_blocked, were_blocked);
}
