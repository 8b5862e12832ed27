/* Functions that crash in a known way, at any optimisation level and under any sanitizer.
 *
 * Each one raises a real fault in the calling process. It returns only if a handler resumes it, or
 * if this machine or build cannot raise that fault. Except where stated, a crasher whose handler
 * resumes at the next instruction undoes its set-up, and can be called again. */
#ifndef CT_CRASHERS_H
#define CT_CRASHERS_H

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* SIGFPE. The floating-point crashers unmask their own exception, and no other. On AArch64 integer
 * division does not fault, and few processors can unmask an exception. */
void ct_crash_int_div(void);
void ct_crash_int_overflow(void);
void ct_crash_float_div(void);
void ct_crash_float_overflow(void);
void ct_crash_float_underflow(void);
void ct_crash_float_invalid(void);
void ct_crash_float_inexact(void);
void ct_crash_x87_div(void);

/* SIGSEGV. */
void ct_crash_null_read(void);
void ct_crash_null_write(void);
void ct_crash_read_only_write(void);
void ct_crash_non_canonical(void);
void ct_crash_misaligned_sse(void); /* x86-64 only */
void ct_crash_privileged(void);     /* SIGILL on AArch64 */
void ct_crash_tag_mismatch(void);   /* AArch64 with memory tagging only */
/* Returns at once on a machine without protection keys. */
void ct_crash_pkey(void);

/* SIGSEGV on the fetch itself, so there is no next instruction. */
void ct_crash_null_call(void);
void ct_crash_exec_data(void);
void ct_crash_pointer_auth(void); /* AArch64 with pointer authentication, but no FEAT_FPAC */

/* SIGSEGV with no stack left; these cannot be resumed. The first overflows the caller's stack,
 * after lowering the process's stack limit to 8 MiB if it is higher. The second overflows a new
 * thread, to which it gives no alternate signal stack. */
void ct_crash_stack_overflow(void);
void ct_crash_thread_stack_overflow(void);

/* SIGBUS. */
void ct_crash_truncated_mmap(void);
/* x86-64 only. The kernel leaves alignment checking on while the handler runs. */
void ct_crash_alignment_check(void);
/* AArch64 only. The second faults on the fetch itself. */
void ct_crash_misaligned_exclusive(void);
void ct_crash_misaligned_pc(void);

/* SIGILL. */
void ct_crash_undefined_instruction(void);
void ct_crash_pointer_auth_trap(void); /* AArch64 with FEAT_FPAC only */

/* SIGTRAP. The PC is past the instruction on x86-64, and on it on AArch64. */
void ct_crash_breakpoint(void);

/* SIGSYS. The calling thread keeps no_new_privs, and a filter that traps only this one call, for
 * good. Returns at once where filters are refused. */
void ct_crash_seccomp(void);

/* SIGABRT from the C library; these cannot be resumed. */
void ct_crash_abort(void);
void ct_crash_assert(void);
void ct_crash_stack_smash(void);
/* Returns at once where a sanitizer replaces the allocator. */
void ct_crash_double_free(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
