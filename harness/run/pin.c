#include "run/pin.h"

void ct_pin_to_processor(ct_pin *pin) {
    int current = sched_getcpu();
    if (current < 0 || current >= CPU_SETSIZE ||
        sched_getaffinity(0, sizeof pin->usual, &pin->usual) != 0)
        return;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)current, &one);
    pin->is_pinned = sched_setaffinity(0, sizeof one, &one) == 0;
}

void ct_pin_if_harmless(ct_pin *pin, const ct_subject *subject) {
    if (!subject->library && !subject->command.words)
        ct_pin_to_processor(pin);
}

void ct_unpin(const ct_pin *pin) {
    if (pin->is_pinned)
        sched_setaffinity(0, sizeof pin->usual, &pin->usual);
}
