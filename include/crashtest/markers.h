/* The byte markers of IACA and OSACA, around the place where a fault is meant to happen.
 * <crashtest/crashtest.h> includes this, and ct_in_markers() looks for them.
 *
 *     CT_MARK_BEGIN();
 *     quotient = dividend / divisor;
 *     CT_MARK_END();
 *
 * A compiler keeps only volatile accesses and volatile assembly between the two, so make the
 * operands and the result volatile. It deletes an end that it thinks unreachable, as after
 * __builtin_trap(). Regions do not nest.
 *
 * Execution jumps over each marker, so no register or flag changes. A clobber list would not do:
 * clang may keep a frame's base in rbx, and AArch64's four bytes are a floating-point operation. */
#ifndef CT_MARKERS_H
#define CT_MARKERS_H

/* CT_MARKER_CODE is not for direct use. */
#if defined(__x86_64__)
#define CT_MARKER_CODE(number)                                                                     \
    "jmp 1f\n\t{movl $" #number ", %%ebx|mov ebx, " #number "}\n\t.byte 100, 103, 144\n1:"
#elif defined(__aarch64__)
#define CT_MARKER_CODE(number) "b 1f\n\tmov x1, #" #number "\n\t.byte 213, 3, 32, 31\n1:"
#endif

#ifdef CT_MARKER_CODE
#define CT_MARK_BEGIN() __asm__ __volatile__(CT_MARKER_CODE(111) : : : "memory")
#define CT_MARK_END() __asm__ __volatile__(CT_MARKER_CODE(222) : : : "memory")
#endif

#endif
