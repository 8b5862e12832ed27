/* For subjects that step over both udf and brk, each in a way of its own. */
#ifndef CT_TESTS_SUBJECTS_AARCH64_TRAPS_H
#define CT_TESTS_SUBJECTS_AARCH64_TRAPS_H

#include "subjects/parts.h"

#include <stdint.h>

static inline unsigned immediate_of(const delivery *signal) {
    uint32_t word = *(const uint32_t *)pc_of(signal);
    return (signal->signo == SIGTRAP ? word >> 5 : word) & 0xffff;
}

#define STEPS_OVER_TRAPS(name, how)                                                                \
    static void forward_##name(const delivery *signal) {                                           \
        bool is_brk = signal->signo == SIGTRAP && signal->info->si_code == TRAP_BRKPT;             \
        (is_brk ? (how) : right_forward)(signal);                                                  \
    }                                                                                              \
    SUBJECT(name, .step = (how), .forward = forward_##name)

#endif
