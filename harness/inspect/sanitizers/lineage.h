/* What the kernel remembers of a process that nobody traced. */
#ifndef CT_INSPECT_SANITIZERS_LINEAGE_H
#define CT_INSPECT_SANITIZERS_LINEAGE_H

#include <stdbool.h>
#include <sys/types.h>

/* Whether it called exec after its fork, or waited for a child, which may have. It works on a
 * zombie, allocates nothing, and answers yes if it cannot tell. */
bool ct_may_have_run_a_program(pid_t process);

#endif
