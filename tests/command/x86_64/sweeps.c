/* One whole sweep for each subject that is wrong on one class of divide. */
#include "command/expectation.h"

/* The one group must hold all the wrong encodings, and the grid follows its example. */
#define ONLY(group) "^([0-9]+) of [0-9]+ [^\n]*\n *\\1 x  " group "\n[^\n]*\nwrong by ModRM"

#define SWEEP(subject, pattern)                                                                    \
    { "advance:" subject, "sigfpe/advance", "fail", pattern }

// clang-format off
static const expectation rows[] = {
    SWEEP("misses_unprefixed", "^3188 of .*3188 x  1 byte too far: no prefix"),
    SWEEP("misses_rip_relative", ONLY("4 bytes short: RIP-relative operand")),
    SWEEP("misses_sib_without_base", ONLY("4 bytes short: SIB with no base")),
    SWEEP("misses_displaced_bp", ONLY("4 bytes too far: displacement on rbp or r13")),
    SWEEP("misses_one_form", "^1 of .* f6 bc f3 .* is 7 bytes, advanced 6"),
    SWEEP("jumps_on_longest", ONLY("wild jump: [^\n]*")),
    SWEEP("dies_on_fs", ONLY("ends the process: FS prefix \\(64\\)")),
    SWEEP("exits_on_gs", ONLY("ends the process: GS prefix \\(65\\)")),
    SWEEP("returns_on_address_size", ONLY("not advanced: address-size prefix \\(67\\)")),
    SWEEP("hangs_on_one_form", " x  hangs: .* f7 f3   div ebx"),
    SWEEP("steps_and_dies_on_longest", ONLY("ends the process: [^\n]*")),
    SWEEP("steps_and_raises_on_rep", ONLY("ends the process: REP prefix \\(F3\\)")),
    {"advance:leaves_harmless_signal", "sigfpe/advance", "pass", "^all [0-9]+ encodings"},
};
// clang-format on

int main(void) {
    return RUN_EXPECTATIONS(rows);
}
