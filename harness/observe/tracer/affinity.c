#include "observe/tracer/affinity.h"

static bool is_forbidden;

void ct_never_pin(void) {
    is_forbidden = true;
}

void ct_pin_here(ct_pin *pin, pid_t thread) {
    int here = is_forbidden || pin->is_pinned ? -1 : sched_getcpu();
    if (here < 0 || sched_getaffinity(thread, sizeof pin->usual, &pin->usual) != 0 ||
        !CPU_ISSET((size_t)here, &pin->usual) || CPU_COUNT(&pin->usual) == 1)
        return;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)here, &one);
    pin->is_pinned = sched_setaffinity(thread, sizeof one, &one) == 0;
}

void ct_unpin(ct_pin *pin, pid_t thread) {
    if (pin->is_pinned)
        sched_setaffinity(thread, sizeof pin->usual, &pin->usual);
    pin->is_pinned = false;
}
