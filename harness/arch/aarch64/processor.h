/* The types and sizes of AArch64 that code for any processor needs. arch/registers.h says what each
 * means. */
#ifndef CT_ARCH_AARCH64_PROCESSOR_H
#define CT_ARCH_AARCH64_PROCESSOR_H

#include <elf.h>
#include <stdint.h>
#include <sys/user.h>

typedef struct {
    struct user_regs_struct user;
    int syscall;             /* -1 outside of one, and at every stop but a system call's own */
    uint64_t first_argument; /* of that call: its result takes the same register */
} ct_registers;

typedef struct user_fpsimd_struct ct_vector_registers;

/* The kernel's user_sve_header, and SVE's registers at the longest that they can be. */
typedef struct {
    uint32_t size, max_size;
    uint16_t length, max_length, flags, reserved;
    uint8_t bytes[8752];
} ct_scalable_registers;

/* The start of the kernel's user_hwdebug_state. Every processor has two. */
typedef struct {
    uint64_t info;
    struct {
        uint64_t address, control;
    } slots[2];
} ct_hardware_breakpoints;

enum {
    CT_INSTRUCTION_MAX = 4,
    CT_BREAKPOINT_SIZE = 4,
    CT_LONGEST_ATOMIC_SEQUENCE = 16 * 4,
    CT_HARDWARE_BREAKPOINT_SET = NT_ARM_HW_BREAK,
    CT_SCALABLE_SET = NT_ARM_SVE,
    CT_DWARF_SP = 31,
    CT_SA_RESTORER = 0,
    CT_SYSCALL_STOPS_HIDE_A_REGISTER = 1,
    CT_REWINDS_BEFORE_A_SIGNAL = 1,
};

/* AT_MINSIGSTKSZ with SVE's longest vectors. */
enum { CT_LARGEST_SIGNAL_FRAME = 9984 };
#define CT_LARGEST_STATE "SVE"

/* What handlers step over, and what that may change. */
#define CT_STEPPED_OVER "traps"
#define CT_STEPPING_MAY_CHANGE "no register but the PC"

#define CT_COMPILERS_TRAP SIGTRAP /* what __builtin_trap raises */

#define CT_OWN_PROCESSOR CT_AARCH64

#endif
