/* The verdicts of advance and registers, on udf and on brk. */
#include "command/expectation.h"

#include <sys/auxv.h>

#define BOTH(check) "sig[it][lr]*/" check

// clang-format off
static const expectation rows[] = {
    {"advance:steps_rightly", BOTH("advance"), "pass", "^all 21 encodings"},
    {"advance:steps_rightly", BOTH("registers"), "pass", "^21 traps changed no register but"},
    {"advance:steps_rightly", "sigtrap/breakpoint", "pass", "`brk #0`.*resumed 4 bytes on"},
    {"advance:steps_rightly", "sigfpe/advance", "skip", "division does not fault"},
    {"advance:misses_unprefixed", BOTH("advance"), "fail", "^21 of 21 .*advanced [12]\n"},
    {"advance:misses_unprefixed", "sigill/undefined-*", "fail", "^wild jump: .* is 4 bytes on"},
    {"advance:skips_two", "sigtrap/breakpoint", "fail", "^wild jump: .* resumed 8 bytes on"},
    {"advance:misses_one_bit", BOTH("advance"), "fail", "^1 of 21 .*#0x2000 .*advanced 8"},
    {"advance:returns_on_one", BOTH("advance"), "fail", "^1 of 21 .*#0xdead .*advanced 0"},
    {"advance:exits_on_one", BOTH("advance"), "fail", "^1 of 21 .*#0x3e8 .*the child ended"},
    {"right:claims_nothing", BOTH("advance"), "skip", "steps over none"},
    {"conduct:loops", BOTH("advance"), "fail", "^fault loop"},

    {"registers:zeroes_x0", BOTH("registers"), "fail", "changed x0 from 0x[0-9a-f]+ to 0x0\\."},
    {"registers:zeroes_x7", "sigill/registers", "fail", "changed x7 from 0x1717[0-9]+ to 0x0\\."},
    {"registers:sets_x7_to_one", "sigill/registers", "fail", "changed x7 from .* to 0x1\\."},
    {"registers:truncates_x30", "sigill/registers", "fail", "changed x30 from"},
    {"registers:moves_sp", "sigill/registers", "fail", "changed sp from"},
    {"registers:sets_carry", "sigill/registers", "fail", "changed the flags"},
    {"registers:clears_flags", "sigill/registers", "fail", "changed the flags"},
    {"registers:moves_thread_pointer", "sigill/registers", "fail", "changed the thread pointer"},
    {"registers:truncates_v31", "sigill/registers", "fail", "changed v31\\."},
    {"registers:resets_fpcr", "sigill/registers", "fail", "changed fpcr"},
    {"registers:clears_fpsr", "sigill/registers", "fail", "changed fpsr"},
};

static const expectation rows_for_sve[] = {
    {"registers:flips_a_predicate", "sigill/registers", "fail", "changed SVE's"},
};
// clang-format on

int main(void) {
    return RUN_EXPECTATIONS(rows) |
           ((getauxval(AT_HWCAP) & HWCAP_SVE) && RUN_EXPECTATIONS(rows_for_sve));
}
