/* The library's one lock.
 *
 * A thread holds it for all its work except sleeping. That guards the libraries loaded on demand,
 * and it means that no thread of ours is inside malloc or the loader when another forks: a
 * sanitizer's locks, unlike the C library's, stay locked in the child. */
#ifndef CT_BASE_LOCK_H
#define CT_BASE_LOCK_H

#include <stdbool.h>

void ct_lock(void);

/* Returns whether this thread held it. A forked child releases its own copy. */
bool ct_unlock(void);

#endif
