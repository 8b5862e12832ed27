/* Subjects that step over some traps wrongly, or not at all. */
#include "subjects/aarch64/traps.h"

#include <unistd.h>

/* Does `mistake` for each trap whose IMMEDIATE meets the condition, and steps over the others. */
#define WRONG_IF(name, condition, mistake)                                                         \
    static void step_##name(const delivery *signal) {                                              \
        if (condition)                                                                             \
            (mistake);                                                                             \
        else                                                                                       \
            right_step(signal);                                                                    \
    }                                                                                              \
    STEPS_OVER_TRAPS(name, step_##name)

#define IMMEDIATE immediate_of(signal)

static void move_by(const delivery *signal, unsigned long bytes) {
    set_pc(signal, pc_of(signal) + bytes);
}

STEPS_OVER_TRAPS(steps_rightly, right_step)

/* The lengths of x86-64's int3 and ud2. */
WRONG_IF(misses_unprefixed, true, move_by(signal, signal->signo == SIGTRAP ? 1 : 2))
WRONG_IF(skips_two, true, move_by(signal, 8))
WRONG_IF(misses_one_bit, IMMEDIATE == 0x2000, move_by(signal, 8))
WRONG_IF(returns_on_one, IMMEDIATE == 0xdead, do_nothing(signal))
WRONG_IF(exits_on_one, IMMEDIATE == 1000, _exit(0))
