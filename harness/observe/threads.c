#include "observe/threads.h"

#include <errno.h>

ct_thread *ct_threads_find(const ct_threads *threads, pid_t id) {
    CT_EACH_THREAD (thread, threads)
        if (thread->id == id)
            return thread;
    return NULL;
}

/* A new thread may stop before its creator reports it, so ask the kernel whose it is. */
static pid_t process_of(const ct_threads *threads, pid_t id) {
    CT_EACH_THREAD (thread, threads)
        if (thread->id == thread->process &&
            (tgkill(thread->process, id, 0) == 0 || errno == EPERM))
            return thread->process;
    return id;
}

ct_thread *ct_threads_add(ct_threads *threads, pid_t id, pid_t child) {
    ct_thread *added = calloc(1, sizeof *added + threads->state_size);
    if (!added)
        return NULL;
    added->id = id;
    added->process = process_of(threads, id);
    threads->count++;
    /* The order of first stops is a race. Ids count up, and wrap around. */
    CT_EACH_THREAD (thread, threads) {
        if ((unsigned)(thread->id - child) > (unsigned)(id - child)) {
            TAILQ_INSERT_BEFORE(thread, added, neighbours);
            return added;
        }
    }
    TAILQ_INSERT_TAIL(&threads->list, added, neighbours);
    return added;
}

void ct_threads_remove(ct_threads *threads, ct_thread *thread) {
    if (!thread)
        return;
    TAILQ_REMOVE(&threads->list, thread, neighbours);
    threads->count--;
    free(thread->handlers.items);
    free(thread);
}

ct_taken_fault *ct_threads_any_handling(const ct_threads *threads, pid_t process) {
    ct_taken_fault *found = NULL;
    CT_EACH_THREAD (thread, threads)
        if (thread->process == process && thread->handlers.count &&
            (!found || found->story->is_familiar))
            found = ct_thread_handling(thread);
    return found;
}
