/* The few instructions that are recognised by their bytes. */
#include "arch/instruction.h"

#include "base/memory.h"

#include <string.h>

enum { INT3 = 0xcc, INT1 = 0xf1, INT = 0xcd, HLT = 0xf4, RET = 0xc3, ADDRESS_SIZE_PREFIX = 0x67 };
enum { TWO_BYTE = 0x0f, SYSCALL = 0x05, UD0 = 0xff, UD1 = 0xb9, UD2 = 0x0b };

bool ct_instruction_is_trap(const uint8_t *bytes, size_t size) {
    /* clang gives the ud1 of a UBSan trap this prefix. */
    size_t at = size > 0 && bytes[0] == ADDRESS_SIZE_PREFIX;
    if (at + 1 < size && bytes[at] == TWO_BYTE)
        return bytes[at + 1] == UD0 || bytes[at + 1] == UD1 || bytes[at + 1] == UD2;
    return size > 0 && (bytes[0] == INT3 || bytes[0] == INT1 || bytes[0] == INT || bytes[0] == HLT);
}

size_t ct_trap_size_before(pid_t thread, uintptr_t pc) {
    uint8_t before[2] = {0};
    ct_memory_read(thread, pc - sizeof before, before, sizeof before);
    if (before[1] == INT3 || before[1] == INT1)
        return 1;
    return before[0] == INT || (before[0] == TWO_BYTE && before[1] == SYSCALL) ? 2 : 0;
}

bool ct_instruction_only_returns(const uint8_t *function) {
    static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa};
    return function[0] == RET ||
           (memcmp(function, endbr64, sizeof endbr64) == 0 && function[sizeof endbr64] == RET);
}

const uint8_t *ct_instruction_find_syscall(const uint8_t *bytes, size_t size) {
    static const uint8_t syscall[] = {TWO_BYTE, SYSCALL};
    return memmem(bytes, size, syscall, sizeof syscall);
}

const uint8_t *ct_breakpoint_code(int handled) {
    static const uint8_t trap = INT3;
    static const uint8_t invalid_in_64_bit_mode = 0x06;
    return handled == SIGTRAP ? &invalid_in_64_bit_mode : &trap;
}

uintptr_t ct_breakpoint_address(const siginfo_t *info, uintptr_t pc) {
    if (info->si_signo == SIGTRAP && info->si_code == SI_KERNEL)
        return pc - CT_BREAKPOINT_SIZE;
    return info->si_signo == SIGILL && info->si_code == ILL_ILLOPN ? pc : 0;
}

/* A step over a system call ends as a breakpoint would on other processors. */
bool ct_trap_may_end_step(const siginfo_t *trap) {
    return trap->si_code == TRAP_TRACE || trap->si_code == TRAP_BRKPT;
}

/* NOLINTBEGIN(readability-non-const-parameter): other processors write through them */
bool ct_atomic_sequence_exits(const uint8_t *code, size_t size, uintptr_t pc, bool *has_failed,
                              ct_hardware_breakpoints *exits) {
    (void)code, (void)size, (void)pc, (void)has_failed, (void)exits;
    return false;
}
/* NOLINTEND(readability-non-const-parameter) */

size_t ct_instructions_before_calls(const uint8_t *function, size_t size) {
    (void)function, (void)size;
    return 0;
}

/* Without optimisation, an empty function still makes a frame, and saves its arguments in it. */
bool ct_code_only_returns(const uint8_t *code, size_t size) {
    static const struct {
        const char *start;
        size_t size;
    } idle[] = {
        {"\xf3\x0f\x1e\xfa", 4}, /* endbr64 */
        {"\x55", 1},             /* push rbp */
        {"\x48\x89\xe5", 3},     /* mov rbp, rsp */
        {"\x89\x7d", 3},         /* mov [rbp-n], edi */
        {"\x48\x89\x75", 4},     /* mov [rbp-n], rsi */
        {"\x48\x89\x55", 4},     /* mov [rbp-n], rdx */
        {"\x90", 1},             /* nop */
        {"\x5d", 1},             /* pop rbp */
    };
    size_t at = 0;
    for (size_t i = 0; i < sizeof idle / sizeof *idle; i++)
        if (at + idle[i].size <= size && !memcmp(code + at, idle[i].start, strlen(idle[i].start)))
            at += idle[i].size;
    return at < size && code[at] == RET;
}
