/* The faults that the crashers raise on Linux x86-64. */
#include "crashers/catalogue.h"

#include <crashtest/crashers.h>

#include <signal.h>

/* The kernel's SYS_SECCOMP, which not every C library's headers name. */
enum { CODE_SECCOMP = 1 };

/* X(id, name, signal, si_code, CT_ADDRESS_..., CT_PC_..., summary) */
// clang-format off
#define CRASHERS(X) \
    X(int_div, "int-div", SIGFPE, FPE_INTDIV, PC, AT, \
      "divide an integer by zero") \
    X(int_overflow, "int-overflow", SIGFPE, FPE_INTDIV, PC, AT, \
      "divide INT_MIN by -1") \
    X(float_div, "float-div", SIGFPE, FPE_FLTDIV, PC, AT, \
      "divide a double by zero, with the exception unmasked") \
    X(float_overflow, "float-overflow", SIGFPE, FPE_FLTOVF, PC, AT, \
      "square DBL_MAX, with the exception unmasked") \
    X(float_underflow, "float-underflow", SIGFPE, FPE_FLTUND, PC, AT, \
      "square DBL_MIN, with the exception unmasked") \
    X(float_invalid, "float-invalid", SIGFPE, FPE_FLTINV, PC, AT, \
      "divide 0.0 by 0.0, with the exception unmasked") \
    X(float_inexact, "float-inexact", SIGFPE, FPE_FLTRES, PC, AT, \
      "divide 1.0 by 3.0, with the exception unmasked") \
    X(x87_div, "x87-div", SIGFPE, FPE_FLTDIV, PC, AT, \
      "divide by zero on the x87 unit, which faults one instruction late") \
    X(null_read, "null-read", SIGSEGV, SEGV_MAPERR, NULL, AT, \
      "read through a null pointer") \
    X(null_write, "null-write", SIGSEGV, SEGV_MAPERR, NULL, AT, \
      "write through a null pointer") \
    X(null_call, "null-call", SIGSEGV, SEGV_MAPERR, NULL, ADDRESS, \
      "call a null function pointer") \
    X(read_only_write, "read-only-write", SIGSEGV, SEGV_ACCERR, TARGET, AT, \
      "write to a read-only page") \
    X(exec_data, "exec-data", SIGSEGV, SEGV_ACCERR, TARGET, ADDRESS, \
      "call into a page that is not executable") \
    X(non_canonical, "non-canonical", SIGSEGV, SI_KERNEL, NULL, AT, \
      "read from a non-canonical address") \
    X(misaligned_sse, "misaligned-sse", SIGSEGV, SI_KERNEL, NULL, AT, \
      "load from an odd address with movaps") \
    X(privileged, "privileged", SIGSEGV, SI_KERNEL, NULL, AT, \
      "execute hlt in user mode") \
    X(pkey, "pkey", SIGSEGV, SEGV_PKUERR, TARGET, AT, \
      "read a page that a protection key forbids") \
    X(stack_overflow, "stack-overflow", SIGSEGV, SEGV_MAPERR, NEAR_SP, AT, \
      "recurse without end on the main thread") \
    X(thread_stack_overflow, "thread-stack-overflow", SIGSEGV, SEGV_ACCERR, NEAR_SP, AT, \
      "recurse without end on a new thread") \
    X(truncated_mmap, "truncated-mmap", SIGBUS, BUS_ADRERR, TARGET, AT, \
      "read a mapped file after it was truncated") \
    X(alignment_check, "alignment-check", SIGBUS, BUS_ADRALN, NULL, AT, \
      "read from an odd address with the alignment check flag set") \
    X(undefined_instruction, "undefined-instruction", SIGILL, ILL_ILLOPN, PC, AT, \
      "execute ud2") \
    X(breakpoint, "breakpoint", SIGTRAP, SI_KERNEL, NULL, AFTER, \
      "execute int3") \
    X(seccomp, "seccomp", SIGSYS, CODE_SECCOMP, PC, AFTER, \
      "make a system call that a seccomp filter traps") \
    X(abort, "abort", SIGABRT, SI_TKILL, UNSPECIFIED, IN_LIBC, \
      "call abort") \
    X(assert, "assert", SIGABRT, SI_TKILL, UNSPECIFIED, IN_LIBC, \
      "fail an assertion") \
    X(double_free, "double-free", SIGABRT, SI_TKILL, UNSPECIFIED, IN_LIBC, \
      "free a block twice") \
    X(stack_smash, "stack-smash", SIGABRT, SI_TKILL, UNSPECIFIED, IN_LIBC, \
      "overrun a buffer into the stack protector's canary")
// clang-format on

/* The linker defines these for each section that CT_CRASHER names. */
#define DECLARE_BOUNDS(id, ...)                                                                    \
    extern const char __start_ct_text_##id[] __attribute__((visibility("hidden")));                \
    extern const char __stop_ct_text_##id[] __attribute__((visibility("hidden")));

#define DECLARE_STUB(id, ...)                                                                      \
    extern const char ct_stub_##id[] __attribute__((visibility("hidden")));                        \
    extern const char *const ct_imports_##id[] __attribute__((weak, visibility("hidden")));

#define ROW(id, name_, signo_, code_, address_, pc_, summary_)                                     \
    {.name = (name_),                                                                              \
     .summary = (summary_),                                                                        \
     .crash = ct_crash_##id,                                                                       \
     .signo = (signo_),                                                                            \
     .code = (code_),                                                                              \
     .address = CT_ADDRESS_##address_,                                                             \
     .pc = CT_PC_##pc_,                                                                            \
     .code_start = __start_ct_text_##id,                                                           \
     .code_end = __stop_ct_text_##id,                                                              \
     .stub = ct_stub_##id,                                                                         \
     .imports = ct_imports_##id},

CRASHERS(DECLARE_BOUNDS)
CRASHERS(DECLARE_STUB)

const ct_crasher ct_crashers[] = {CRASHERS(ROW)};
const size_t ct_crasher_count = sizeof ct_crashers / sizeof ct_crashers[0];
