/* Recursion without end, on the caller's stack and on a new thread's. */
#include "crashers/crasher.h"

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum {
    FRAME_BYTES = 512, /* well under a page, so that no frame jumps the guard */
    MAIN_STACK_BYTES = 8 << 20,
    THREAD_STACK_BYTES = 2 << 20, /* it also holds the thread's TLS, which is large under TSan */
    GUARD_BYTES = 64 << 10,
};

/* Despite no_sanitize, clang's TSan adds a call to each prologue, which would take the fault. */
#if __has_attribute(disable_sanitizer_instrumentation)
#define NO_PROLOGUE_CALLS __attribute__((disable_sanitizer_instrumentation, no_instrument_function))
#else
#define NO_PROLOGUE_CALLS __attribute__((no_instrument_function))
#endif

/* The volatile condition hides that the recursion is endless. Passing the frame down keeps it
 * whole and alive across the call, so the call cannot become a loop. */
#define DEFINE_RECURSION(id, name)                                                                 \
    CT_CRASHER(id) NO_PROLOGUE_CALLS static void name(const volatile bool *go_deeper) {            \
        volatile bool frame[FRAME_BYTES];                                                          \
        frame[0] = *go_deeper;                                                                     \
        if (frame[0])                                                                              \
            name(frame);                                                                           \
        CT_KEEP_FRAME();                                                                           \
    }

DEFINE_RECURSION(stack_overflow, overflow_stack)               // NOLINT(misc-no-recursion)
DEFINE_RECURSION(thread_stack_overflow, overflow_thread_stack) // NOLINT(misc-no-recursion)

static const volatile bool forever = true;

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
    overflow_stack(&forever);
    CT_KEEP_FRAME();
}

static void *overflowing_thread(void *unused) {
    overflow_thread_stack(&forever);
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
