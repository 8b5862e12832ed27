/* Subjects that go wrong on other threads, or as they are taken away. This one can be unloaded. */
#include "subjects/parts.h"
#include "support/processor.h"

#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

SUBJECT(install, .handle = right_handle)

/* Too large for the spare room that AArch64's loader gives a small one in every thread. */
static _Thread_local volatile int depths[1024];

EXPORT void touch_thread_local(void) {
    depths[0] = 1;
}

static void die_by_thread_local(const delivery *signal) {
    depths[0] = 1;
    right_die(signal);
}
SUBJECT(has_lazy_thread_local, .die = die_by_thread_local)

/* Masks. */

static sigset_t blocked;

static void *idle(void *unused) {
    for (;;)
        pause();
    return unused;
}

static void *block_and_idle(void *unused) {
    for (int i = 0; i < BY_PROCESSOR(2000, 20); i++) /* well within the check's wait, if emulated */
        getppid();
    pthread_sigmask(SIG_SETMASK, &blocked, NULL);
    return idle(unused);
}

static void *await_signals(void *unused) {
    for (int signo; sigwait(&blocked, &signo) == 0;) {
    }
    return unused;
}

static void start_worker(void *(*work)(void *), const sigset_t *inherited) {
    sigset_t saved;
    pthread_sigmask(SIG_SETMASK, inherited, &saved);
    pthread_create(&(pthread_t){0}, NULL, work, NULL);
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    install();
}

EXPORT void worker_inherits_full_mask(void) {
    sigfillset(&blocked);
    start_worker(idle, &blocked);
}

EXPORT void worker_blocks_sigbus(void) {
    sigaddset(&blocked, SIGBUS);
    start_worker(block_and_idle, NULL);
}

EXPORT void worker_awaits_every_signal(void) {
    sigfillset(&blocked);
    start_worker(await_signals, &blocked);
}

EXPORT void worker_unblocks(void) {
    sigset_t all;
    sigfillset(&all);
    start_worker(block_and_idle, &all);
}

static void *poll_under_mask(void *unused) {
    for (;;)
        ppoll(NULL, 0, NULL, &blocked);
    return unused;
}

EXPORT void worker_unblocks_only_in_ppoll(void) {
    sigset_t all;
    sigfillset(&all);
    start_worker(poll_under_mask, &all);
}

EXPORT void worker_blocks_only_in_ppoll(void) {
    sigfillset(&blocked);
    start_worker(poll_under_mask, NULL);
}

/* For --thread-init. */

enum { STACK_SIZE = 64 * 1024, PREFIX = 4096 };

static void use_stack(char *stack, void (*at_exit)(void *)) {
    pthread_key_t key;
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = STACK_SIZE}, NULL);
    if (pthread_key_create(&key, at_exit) == 0)
        pthread_setspecific(key, stack);
}

static char *map_stack(void) {
    return mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void unmap(void *stack) {
    munmap(stack, STACK_SIZE);
}

static void disable_and_unmap(void *stack) {
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    unmap(stack);
}

static void free_block(void *stack) {
    free((char *)stack - PREFIX);
}

static void *pooled;

static void put_in_pool(void *stack) {
    pooled = stack;
}

EXPORT void own_stack(void) {
    use_stack(map_stack(), disable_and_unmap);
}

EXPORT void one_stack_for_all(void) {
    static char stack[STACK_SIZE];
    use_stack(stack, NULL);
}

EXPORT void stack_unmapped_in_use(void) {
    use_stack(map_stack(), unmap);
}

EXPORT void stack_freed_in_use(void) {
    char *block = malloc(PREFIX + STACK_SIZE);
    use_stack(block + PREFIX, free_block);
}

EXPORT void stack_pooled_in_use(void) {
    use_stack(pooled ? pooled : map_stack(), put_in_pool);
}

/* For --uninstall, of a subject that handles only SIGSEGV. */

static struct sigaction before;

static void on_segv(int signo) {
    set_action(signo, SIG_DFL);
}

EXPORT void install_segv(void) {
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_segv}, &before);
}

EXPORT void install_segv_and_prof(void) {
    install_segv();
    set_action(SIGPROF, on_segv);
}

static bool is_on_top(void) {
    struct sigaction now;
    return sigaction(SIGSEGV, NULL, &now) == 0 && now.sa_handler == on_segv;
}

EXPORT void restore_if_on_top(void) {
    if (is_on_top())
        sigaction(SIGSEGV, &before, NULL);
}

EXPORT void restore_blindly(void) {
    sigaction(SIGSEGV, &before, NULL);
}

EXPORT void restore_default(void) {
    if (is_on_top())
        set_action(SIGSEGV, SIG_DFL);
}

EXPORT void restore_without_flags(void) {
    before.sa_flags = 0;
    restore_if_on_top();
}

EXPORT void restore_without_mask(void) {
    sigemptyset(&before.sa_mask);
    restore_if_on_top();
}

EXPORT void restore_nothing(void) {}

EXPORT void stop_ticks_by_default(void) {
    (void)signal(SIGPROF, SIG_DFL);
}

EXPORT void discard_ticks(void) {
    (void)signal(SIGPROF, SIG_IGN);
    stop_ticks_by_default();
}

EXPORT void install_and_block(void) {
    install_segv();
    sigaddset(&blocked, SIGSEGV);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
}
