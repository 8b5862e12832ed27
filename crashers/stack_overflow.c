/* Recursion without end, on the caller's stack and on a new thread's. */
#include "crashers/crasher.h"

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum {
    MAIN_STACK_BYTES = 8 << 20,
    THREAD_STACK_BYTES = 2 << 20, /* it also holds the thread's TLS, which is large under TSan */
    GUARD_BYTES = 64 << 10,
};

/* Each processor's recursion.S has one for each crasher, in that crasher's section. */
void ct_overflow_stack(void);
void ct_overflow_thread_stack(void);

/* With no limit, the stack would eat all memory before it met another mapping. */
static bool limit_main_stack(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) != 0)
        return false;
    if (limit.rlim_cur <= MAIN_STACK_BYTES)
        return true;
    limit.rlim_cur = MAIN_STACK_BYTES;
    return setrlimit(RLIMIT_STACK, &limit) == 0;
}

CT_CRASHER(stack_overflow) void ct_crash_stack_overflow(void) {
    if (!limit_main_stack()) {
        ct_note_obstacle("cannot limit the size of the stack", errno);
        return;
    }
    ct_overflow_stack();
    CT_KEEP_FRAME();
}

static void *overflowing_thread(void *unused) {
    ct_overflow_thread_stack();
    return unused;
}

/* Returns 0 or an errno value. */
static int overflow_thread_on(char *stack) {
    if (mprotect(stack, THREAD_STACK_BYTES, PROT_READ | PROT_WRITE) != 0)
        return errno;
    pthread_attr_t attributes;
    int error = pthread_attr_init(&attributes);
    if (error != 0)
        return error;
    pthread_t thread;
    error = pthread_attr_setstack(&attributes, stack, THREAD_STACK_BYTES);
    if (error == 0)
        error = pthread_create(&thread, &attributes, overflowing_thread, NULL);
    pthread_attr_destroy(&attributes);
    return error != 0 ? error : pthread_join(thread, NULL);
}

/* The stack and its guard are our own, so that neither the size nor si_code depends on the stack
 * limit or on how the C library makes guards. */
CT_CRASHER(thread_stack_overflow) void ct_crash_thread_stack_overflow(void) {
    size_t size = GUARD_BYTES + THREAD_STACK_BYTES;
    char *guard = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (guard == MAP_FAILED) {
        ct_note_obstacle("cannot map a thread's stack", errno);
        return;
    }
    int error = overflow_thread_on(guard + GUARD_BYTES);
    if (error != 0)
        ct_note_obstacle("cannot start a thread", error);
    munmap(guard, size);
}
