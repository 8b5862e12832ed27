/* What each processor's catalogue.c is made of. */
#ifndef CT_CRASHERS_ROWS_H
#define CT_CRASHERS_ROWS_H

#include "crashers/catalogue.h"
#include "crashers/crasher.h"

#include <signal.h>

/* The kernel's SYS_SECCOMP, which not every C library's headers name. */
enum { CODE_SECCOMP = 1 };

/* The faults that are the same on every processor.
 * X(id, name, signal, si_code, CT_ADDRESS_..., CT_PC_..., summary) */
// clang-format off
#define FLOAT_CRASHERS(X) \
    X(float_div, "float-div", SIGFPE, FPE_FLTDIV, PC, AT, \
      "divide a double by zero, with the exception unmasked") \
    X(float_overflow, "float-overflow", SIGFPE, FPE_FLTOVF, PC, AT, \
      "square DBL_MAX, with the exception unmasked") \
    X(float_underflow, "float-underflow", SIGFPE, FPE_FLTUND, PC, AT, \
      "square DBL_MIN, with the exception unmasked") \
    X(float_invalid, "float-invalid", SIGFPE, FPE_FLTINV, PC, AT, \
      "divide 0.0 by 0.0, with the exception unmasked") \
    X(float_inexact, "float-inexact", SIGFPE, FPE_FLTRES, PC, AT, \
      "divide 1.0 by 3.0, with the exception unmasked")

#define ACCESS_CRASHERS(X) \
    X(null_read, "null-read", SIGSEGV, SEGV_MAPERR, NULL, AT, \
      "read through a null pointer") \
    X(null_write, "null-write", SIGSEGV, SEGV_MAPERR, NULL, AT, \
      "write through a null pointer") \
    X(null_call, "null-call", SIGSEGV, SEGV_MAPERR, NULL, ADDRESS, \
      "call a null function pointer") \
    X(read_only_write, "read-only-write", SIGSEGV, SEGV_ACCERR, TARGET, AT, \
      "write to a read-only page") \
    X(exec_data, "exec-data", SIGSEGV, SEGV_ACCERR, TARGET, ADDRESS, \
      "call into a page that is not executable")

#define SYSTEM_CRASHERS(X) \
    X(pkey, "pkey", SIGSEGV, SEGV_PKUERR, TARGET, AT, \
      "read a page that a protection key forbids") \
    X(stack_overflow, "stack-overflow", SIGSEGV, SEGV_MAPERR, NEAR_SP, AT, \
      "recurse without end on the main thread") \
    X(thread_stack_overflow, "thread-stack-overflow", SIGSEGV, SEGV_ACCERR, NEAR_SP, AT, \
      "recurse without end on a new thread") \
    X(truncated_mmap, "truncated-mmap", SIGBUS, BUS_ADRERR, TARGET, AT, \
      "read a mapped file after it was truncated") \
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

#define HIDDEN __attribute__((visibility("hidden")))

/* The linker defines the bounds of each section that CT_CRASHER names. */
#define DECLARE(id, ...)                                                                           \
    extern const char __start_ct_text_##id[] HIDDEN, __stop_ct_text_##id[] HIDDEN;                 \
    extern const char ct_stub_##id[] HIDDEN;                                                       \
    extern const char ct_twin_##id[] __attribute__((weak)) HIDDEN;                                 \
    extern const char *const ct_imports_##id[] __attribute__((weak)) HIDDEN;                       \
    const char *ct_obstacle_to_##id(void) __attribute__((weak)) HIDDEN;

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
     .twin_stub = ct_twin_##id,                                                                    \
     .imports = ct_imports_##id,                                                                   \
     .obstacle = ct_obstacle_to_##id},

/* For a fault that only another processor has: X(id, name, signal, why not this one). */
#define DEFINE_ABSENT(id, name, signo, why)                                                        \
    static const char *ct_obstacle_to_##id(void) {                                                 \
        return why;                                                                                \
    }                                                                                              \
    void ct_crash_##id(void) {                                                                     \
        ct_note_obstacle(why, 0);                                                                  \
    }

#define ABSENT_ROW(id, name_, signo_, why)                                                         \
    {.name = (name_),                                                                              \
     .summary = (why),                                                                             \
     .crash = ct_crash_##id,                                                                       \
     .signo = (signo_),                                                                            \
     .stub = ct_stubs_end,                                                                         \
     .obstacle = ct_obstacle_to_##id},

#endif
