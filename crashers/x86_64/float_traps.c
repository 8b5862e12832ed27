/* Floating-point traps through the SSE control and status register. */
#include "crashers/float_traps.h"

#include "crashers/crasher.h"

#include <xmmintrin.h>

enum {
    MXCSR_DEFAULT = 0x1f80, /* everything masked, no flag raised, no flushing to zero */
    MXCSR_MASK_SHIFT = 7,   /* an FE_ value is the exception's flag; its mask is this far above */
};

bool ct_float_trap(int exception, ct_float_state *saved) {
    unsigned mask = (unsigned)exception << MXCSR_MASK_SHIFT;
    saved->bits = _mm_getcsr();
    /* Start from the default: the kernel would take a stale unmasked flag for the cause. */
    _mm_setcsr(MXCSR_DEFAULT & ~mask);
    if ((_mm_getcsr() & mask) == 0)
        return true;
    ct_float_restore(saved);
    ct_note_obstacle("this processor or emulator cannot unmask floating-point exceptions", 0);
    return false;
}

void ct_float_restore(const ct_float_state *saved) {
    _mm_setcsr((unsigned)saved->bits);
}
