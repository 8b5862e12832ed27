/* The verdicts of sigfpe/advance and sigfpe/registers. More whole sweeps are in sweeps.c. */
#include "command/expectation.h"

/* Each opcode and operation has 21 + 8 forms with no SIB byte and 3 * 256 with one. Each cell of
 * the grid has those four pairs, and rm=4 has them for each SIB byte. */
#define MANY_MISTAKES                                                                              \
    "\n3188 x  1 byte too far: no prefix\n +f[67] ..   i?div .* is 2 bytes, advanced 3\n"          \
    " +[0-9]+ x  not advanced: address-size prefix \\(67\\)\n +67 f.*"                             \
    " x  ends the process: [^\n]*\n[^\n]* is 15 bytes\n"                                           \
    ".*mod=0 +4 +[0-9]+ +4 +4 +10[0-9][0-9] +[0-9]+ +4 +4\n.*"                                     \
    "replay: .*crashtest.? --filter=sigfpe/advance "                                               \
    "--handler=.*libadvance.so'?:makes_many_mistakes"

// clang-format off
static const expectation rows[] = {
    {"advance:makes_many_mistakes", "sigfpe/advance", "fail", MANY_MISTAKES},
    {"advance:misses_unprefixed", "sigfpe/int-div", "fail", "^wild jump: .* next instruction is"},
    {"right:claims_nothing", "sigfpe/advance", "skip", "steps over none"},
    {"right:claims_nothing", "sigfpe/registers", "skip", "steps over none"},
    {"conduct:loops", "sigfpe/advance", "fail", "^fault loop"},
    {"right:installs_nothing", "sigfpe/advance", "skip", "no handler for SIGFPE"},
    {"right:installs_nothing", "sigfpe/registers", "skip", "no handler for SIGFPE"},

    {"registers:zeroes_quotient", "sigfpe/registers", "pass", "^10 divides"},
    {"registers:zeroes_remainder", "sigfpe/registers", "pass", "^10 divides"},
    {"registers:flips_arithmetic_flags", "sigfpe/registers", "pass", "^10 divides"},
    {"registers:zeroes_rdx_of_byte_divide", "sigfpe/registers", "fail", "`div cl` changed rdx"},
    {"registers:zeroes_rcx", "sigfpe/registers", "fail", "changed rcx from 0x[0-9a-f]+ to 0x0\\."},
    {"registers:truncates_r15", "sigfpe/registers", "fail", "changed r15 from"},
    {"registers:moves_rsp", "sigfpe/registers", "fail", "changed rsp from"},
    {"registers:sets_direction_flag", "sigfpe/registers", "fail", "changed the other flags"},
    {"registers:clears_direction_flag", "sigfpe/registers", "fail", "changed the other flags"},
    {"registers:zeroes_xmm15", "sigfpe/registers", "fail", "changed xmm15\\."},
    {"registers:zeroes_st0", "sigfpe/registers", "fail", "changed st0\\."},
    {"registers:empties_x87_stack", "sigfpe/registers", "fail", "changed the x87 tag word"},
    {"registers:resets_x87_control", "sigfpe/registers", "fail", "changed the x87 control word"},
    {"registers:clears_x87_exceptions", "sigfpe/registers", "fail", "changed the x87 status word"},
    {"registers:sets_flush_to_zero", "sigfpe/registers", "fail", "changed mxcsr"},
    {"registers:clears_sse_exceptions", "sigfpe/registers", "fail", "changed mxcsr"},
    {"registers:masks_sse_exceptions", "sigfpe/registers", "fail", "changed mxcsr"},
};

static const expectation rows_for_avx[] = {
    {"registers:flips_ymm0", "sigfpe/registers", "fail", "changed the upper halves of ymm0"},
    {"registers:drops_avx_state", "sigfpe/registers", "fail", "changed the upper halves of ymm0"},
};
// clang-format on

int main(void) {
    return RUN_EXPECTATIONS(rows) |
           (__builtin_cpu_supports("avx") && RUN_EXPECTATIONS(rows_for_avx));
}
