/* UBSan reports each source location once, and then marks it in the module's data. */
#ifndef CT_INSPECT_SANITIZERS_UBSAN_LOCATIONS_H
#define CT_INSPECT_SANITIZERS_UBSAN_LOCATIONS_H

#include <stdbool.h>
#include <sys/types.h>

/* Counts the marked locations in this process, or in a fork of it. With `rearm`, which is only for
 * this process, each will be reported again, without its column. */
int ct_ubsan_marked_locations(pid_t process, bool rearm);

#endif
