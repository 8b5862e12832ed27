/* The types and sizes of x86-64 that code for any processor needs. arch/registers.h says what each
 * means. */
#ifndef CT_ARCH_X86_64_PROCESSOR_H
#define CT_ARCH_X86_64_PROCESSOR_H

#include <sys/user.h>

typedef struct user_regs_struct ct_registers;
typedef struct user_fpregs_struct ct_vector_registers;

typedef int ct_hardware_breakpoints; /* none is needed */
typedef int ct_scalable_registers;   /* a system call keeps every vector */

enum {
    CT_INSTRUCTION_MAX = 15,
    CT_BREAKPOINT_SIZE = 1,
    CT_LONGEST_ATOMIC_SEQUENCE = 0,
    CT_HARDWARE_BREAKPOINT_SET = 0,
    CT_SCALABLE_SET = 0,
    CT_DWARF_SP = 7,
    CT_SA_RESTORER = 0x04000000,
    CT_SYSCALL_STOPS_HIDE_A_REGISTER = 0,
    CT_REWINDS_BEFORE_A_SIGNAL = 0,
};

/* AT_MINSIGSTKSZ on the processors that have the most state to save. */
enum { CT_LARGEST_SIGNAL_FRAME = 11952 };
#define CT_LARGEST_STATE "AMX"

/* What handlers step over, and what that may change. */
#define CT_STEPPED_OVER "divides"
#define CT_STEPPING_MAY_CHANGE "only their results and the arithmetic flags"

#define CT_COMPILERS_TRAP SIGILL /* what __builtin_trap raises */

#define CT_OWN_PROCESSOR CT_X86_64

#endif
