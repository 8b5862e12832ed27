/* How much more memory this process can touch without swapping or being killed. */
#ifndef CT_INSPECT_FREE_MEMORY_H
#define CT_INSPECT_FREE_MEMORY_H

#include <stddef.h>

/* The least of MemAvailable and the room under each cgroup limit, in bytes, or 0 if MemAvailable is
 * unknown. `root` goes before /proc and /sys, and is "" outside tests. */
size_t ct_free_memory(const char *root);

#endif
