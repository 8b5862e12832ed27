/* What tests have to say differently for each processor. */
#ifndef CT_TESTS_SUPPORT_PROCESSOR_H
#define CT_TESTS_SUPPORT_PROCESSOR_H

#if defined(__x86_64__)
#define BY_PROCESSOR(x86_64, aarch64) x86_64
#define ON_X86_64(...) __VA_ARGS__
#define ON_AARCH64(...)
#else
#define BY_PROCESSOR(x86_64, aarch64) aarch64
#define ON_X86_64(...)
#define ON_AARCH64(...) __VA_ARGS__
#endif

/* A divide by zero is the fault that the tests' handlers step over. None faults on AArch64, so
 * there udf stands in for it, in every function that is named for a divide. */
#define DIVIDE_SIGNAL BY_PROCESSOR(SIGFPE, SIGILL)
#define DIVIDE_CODE BY_PROCESSOR(FPE_INTDIV, ILL_ILLOPC)
#define crash_divide BY_PROCESSOR(ct_crash_int_div, ct_crash_undefined_instruction)

/* The same in words. */
#define SIG_DIVIDE BY_PROCESSOR("SIGFPE", "SIGILL")
#define CODE_DIVIDE BY_PROCESSOR("FPE_INTDIV", "ILL_ILLOPC")
#define MODE_DIVIDE BY_PROCESSOR("sigfpe", "sigill")
#define CRASH_DIVIDE BY_PROCESSOR("int-div", "undefined-instruction")

#define DIVIDE_MNEMONIC BY_PROCESSOR("idiv", "udf")

/* A fault with that signal which is not stepped over. */
#define CRASH_OTHER BY_PROCESSOR("float-div", "privileged")
#define CODE_OTHER BY_PROCESSOR("FPE_FLTDIV", "ILL_ILLOPC")

/* A signal that its handler can swallow, by only returning: the PC is past its cause. */
#define MODE_PAST BY_PROCESSOR("sigtrap", "sigsys")

#endif
