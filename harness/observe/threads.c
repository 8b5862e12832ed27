#include "observe/threads.h"

#include <errno.h>
#include <signal.h>

ct_thread *ct_threads_find(ct_threads *threads, pid_t id) {
    CT_EACH (thread, threads)
        if (thread->id == id)
            return thread;
    return NULL;
}

/* A new thread may stop before its creator reports it, so ask the kernel whose it is. */
static pid_t process_of(ct_threads *threads, pid_t id) {
    CT_EACH (thread, threads)
        if (thread->id == thread->process &&
            (tgkill(thread->process, id, 0) == 0 || errno == EPERM))
            return thread->process;
    return id;
}

ct_thread *ct_threads_add(ct_threads *threads, pid_t id) {
    pid_t process = process_of(threads, id);
    const ct_thread *leader = ct_threads_find(threads, process);
    ct_thread added = {.id = id, .process = process};
    if (leader) {
        added.syscall_stops = leader->syscall_stops;
        added.departure = leader->departure == CT_STAYS ? CT_STAYS : CT_LEAVES;
    }
    ct_thread *thread = CT_PUSH(threads);
    if (thread)
        *thread = added;
    return thread;
}

void ct_threads_remove(ct_threads *threads, pid_t id) {
    ct_thread *thread = ct_threads_find(threads, id);
    if (!thread)
        return;
    free(thread->handling.items);
    ct_thread *end = threads->items + --threads->count;
    memmove(thread, thread + 1, (size_t)(end - thread) * sizeof *thread);
}

void ct_threads_free(ct_threads *threads) {
    CT_EACH (thread, threads)
        free(thread->handling.items);
    free(threads->items);
    *threads = (ct_threads){0};
}

ct_taken_fault *ct_thread_handling(const ct_thread *thread) {
    return thread->handling.count ? &thread->handling.items[thread->handling.count - 1] : NULL;
}

ct_thread *ct_threads_any_handling(ct_threads *threads, pid_t process) {
    CT_EACH (thread, threads)
        if (thread->process == process && thread->handling.count)
            return thread;
    return NULL;
}
