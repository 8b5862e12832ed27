/* Floating-point traps through the control register. They are optional, and most processors ignore
 * the bits that ask for them. */
#include "crashers/float_traps.h"

#include "crashers/crasher.h"

#include <fenv.h>
#include <stddef.h>

#define NO_TRAPS "this processor or emulator cannot unmask floating-point exceptions"

enum { ENABLE_SHIFT = 8 }; /* an FE_ value is the exception's flag; its trap is this far above */

static uint64_t read_control(void) {
    uint64_t bits = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(bits));
    return bits;
}

static void write_control(uint64_t bits) {
    __asm__ volatile("msr fpcr, %0" : : "r"(bits) : "memory");
}

static bool try_trap(int exception, ct_float_state *saved) {
    saved->bits = read_control();
    write_control((uint64_t)exception << ENABLE_SHIFT);
    if (read_control() != 0)
        return true;
    ct_float_restore(saved);
    return false;
}

bool ct_float_trap(int exception, ct_float_state *saved) {
    return ct_is_clear_of(try_trap(exception, saved) ? NULL : NO_TRAPS);
}

void ct_float_restore(const ct_float_state *saved) {
    write_control(saved->bits);
}

#define OBSTACLE(id, exception)                                                                    \
    const char *ct_obstacle_to_##id(void) {                                                        \
        ct_float_state saved;                                                                      \
        bool traps = try_trap(exception, &saved);                                                  \
        ct_float_restore(&saved);                                                                  \
        return traps ? NULL : NO_TRAPS;                                                            \
    }

OBSTACLE(float_div, FE_DIVBYZERO)
OBSTACLE(float_overflow, FE_OVERFLOW)
OBSTACLE(float_underflow, FE_UNDERFLOW)
OBSTACLE(float_invalid, FE_INVALID)
OBSTACLE(float_inexact, FE_INEXACT)
