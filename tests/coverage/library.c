/* Code under test in a shared library, which has counters and a gcov runtime of its own. */
#include <stdlib.h>

void library_fault(void *nothing);

static volatile int sink;

void library_fault(void *nothing) {
    sink = 1; /* runs 2 */
    if (!nothing)
        abort(); /* runs 1 */
}
