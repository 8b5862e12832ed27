#include "base/lock.h"

#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool held;

void ct_lock(void) {
    pthread_mutex_lock(&mutex);
    held = true;
}

bool ct_unlock(void) {
    if (!held)
        return false;
    held = false;
    pthread_mutex_unlock(&mutex);
    return true;
}
