/* The faults that the crashers raise on Linux x86-64. */
#include "crashers/rows.h"

// clang-format off
#define CRASHERS(X) \
    X(int_div, "int-div", SIGFPE, FPE_INTDIV, PC, AT, \
      "divide an integer by zero") \
    X(int_overflow, "int-overflow", SIGFPE, FPE_INTDIV, PC, AT, \
      "divide INT_MIN by -1") \
    FLOAT_CRASHERS(X) \
    X(x87_div, "x87-div", SIGFPE, FPE_FLTDIV, PC, AT, \
      "divide by zero on the x87 unit, which faults one instruction late") \
    ACCESS_CRASHERS(X) \
    X(non_canonical, "non-canonical", SIGSEGV, SI_KERNEL, NULL, AT, \
      "read from a non-canonical address") \
    X(misaligned_sse, "misaligned-sse", SIGSEGV, SI_KERNEL, NULL, AT, \
      "load from an odd address with movaps") \
    X(privileged, "privileged", SIGSEGV, SI_KERNEL, NULL, AT, \
      "execute hlt in user mode") \
    SYSTEM_CRASHERS(X) \
    X(alignment_check, "alignment-check", SIGBUS, BUS_ADRALN, NULL, AT, \
      "read from an odd address with the alignment check flag set") \
    X(undefined_instruction, "undefined-instruction", SIGILL, ILL_ILLOPN, PC, AT, \
      "execute ud2") \
    X(breakpoint, "breakpoint", SIGTRAP, SI_KERNEL, NULL, AFTER, \
      "execute int3")

#define ABSENT(X) \
    X(pointer_auth, "pointer-auth", SIGSEGV, "x86-64 has no pointer authentication") \
    X(pointer_auth_trap, "pointer-auth-trap", SIGILL, "x86-64 has no pointer authentication") \
    X(tag_mismatch, "tag-mismatch", SIGSEGV, "x86-64 has no memory tags") \
    X(misaligned_exclusive, "misaligned-exclusive", SIGBUS, "x86-64 has no exclusive loads") \
    X(misaligned_pc, "misaligned-pc", SIGBUS, "x86-64 executes code at any address")
// clang-format on

CRASHERS(DECLARE)
ABSENT(DEFINE_ABSENT)

const ct_crasher ct_crashers[] = {CRASHERS(ROW) ABSENT(ABSENT_ROW){0}};

/* The absent ones are no cases here, so that a run that had no skips still has none. */
const size_t ct_crasher_count = sizeof((ct_crasher[]){CRASHERS(ROW)}) / sizeof(ct_crasher);
