/* The types and sizes of x86-64 that code for any processor needs. */
#ifndef CT_ARCH_X86_64_PROCESSOR_H
#define CT_ARCH_X86_64_PROCESSOR_H

#include <sys/user.h>

typedef struct user_regs_struct ct_registers;
typedef struct user_fpregs_struct ct_vector_registers;

enum { CT_INSTRUCTION_MAX = 15, CT_BREAKPOINT_SIZE = 1 };

/* AT_MINSIGSTKSZ on the processors that have the most state to save. */
enum { CT_LARGEST_SIGNAL_FRAME = 11952 };
#define CT_LARGEST_STATE "AMX"

#define CT_OWN_PROCESSOR CT_X86_64

#endif
