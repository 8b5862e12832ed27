#include "base/lock.h"

#include "base/pages.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/single_threaded.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* Not a thread-local flag, and no mutex in a host with one thread: either would take a new child
 * into code that it has no other use for, at the price of page faults. */
CT_WRITTEN_IN_EACH_RUN static void *_Atomic holder;
CT_WRITTEN_IN_EACH_RUN static bool mutex_is_locked;

void ct_lock(void) {
    bool needs_mutex = !__libc_single_threaded;
    if (needs_mutex)
        pthread_mutex_lock(&mutex);
    mutex_is_locked = needs_mutex;
    holder = __builtin_thread_pointer();
}

bool ct_unlock(void) {
    if (holder != __builtin_thread_pointer())
        return false;
    holder = NULL;
    if (mutex_is_locked)
        pthread_mutex_unlock(&mutex);
    return true;
}
