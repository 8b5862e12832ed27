/* The faults that the crashers raise on Linux AArch64. */
#include "crashers/rows.h"

#define NO_DIVIDE_FAULT "integer division does not fault on AArch64"

// clang-format off
#define CRASHERS(X) \
    FLOAT_CRASHERS(X) \
    ACCESS_CRASHERS(X) \
    X(non_canonical, "non-canonical", SIGSEGV, SEGV_MAPERR, TARGET, AT, \
      "read from beyond the address space") \
    X(pointer_auth, "pointer-auth", SIGSEGV, SEGV_MAPERR, PC, ADDRESS, \
      "call through a pointer that has failed its authentication") \
    X(tag_mismatch, "tag-mismatch", SIGSEGV, SEGV_MTESERR, TARGET, AT, \
      "read tagged memory through a pointer with another tag") \
    SYSTEM_CRASHERS(X) \
    X(misaligned_exclusive, "misaligned-exclusive", SIGBUS, BUS_ADRALN, TARGET, AT, \
      "load from an odd address with ldxr") \
    X(misaligned_pc, "misaligned-pc", SIGBUS, BUS_ADRALN, PC, ADDRESS, \
      "call an address that is no multiple of four") \
    X(undefined_instruction, "undefined-instruction", SIGILL, ILL_ILLOPC, PC, AT, \
      "execute udf") \
    X(privileged, "privileged", SIGILL, ILL_ILLOPC, PC, AT, \
      "read the kernel's control register in user mode") \
    X(pointer_auth_trap, "pointer-auth-trap", SIGILL, ILL_ILLOPN, PC, AT, \
      "fail an authentication, on a processor that traps at once") \
    X(breakpoint, "breakpoint", SIGTRAP, TRAP_BRKPT, PC, AT, \
      "execute brk")

#define ABSENT(X) \
    X(int_div, "int-div", SIGFPE, NO_DIVIDE_FAULT) \
    X(int_overflow, "int-overflow", SIGFPE, NO_DIVIDE_FAULT) \
    X(x87_div, "x87-div", SIGFPE, "AArch64 has no x87 unit") \
    X(misaligned_sse, "misaligned-sse", SIGSEGV, "AArch64 loads a vector from any address") \
    X(alignment_check, "alignment-check", SIGBUS, "a program cannot turn on alignment checks on AArch64")
// clang-format on

CRASHERS(DECLARE)
ABSENT(DEFINE_ABSENT)

const ct_crasher ct_crashers[] = {ABSENT(ABSENT_ROW) CRASHERS(ROW){0}};
const size_t ct_crasher_count = sizeof ct_crashers / sizeof ct_crashers[0] - 1;
