#include "observe/breakpoint.h"

enum { INT3 = 0xcc, INVALID_IN_64_BIT_MODE = 0x06 };

uint8_t ct_breakpoint_opcode(int handled) {
    return handled == SIGTRAP ? INVALID_IN_64_BIT_MODE : INT3;
}

uintptr_t ct_breakpoint_address(const siginfo_t *info, uintptr_t pc) {
    if (info->si_signo == SIGTRAP && info->si_code == SI_KERNEL)
        return pc - 1;
    return info->si_signo == SIGILL && info->si_code == ILL_ILLOPN ? pc : 0;
}
