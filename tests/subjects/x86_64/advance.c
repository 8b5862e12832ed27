/* Subjects that step over some divides wrongly, or not at all. */
#include "subjects/x86_64/divide.h"

#include <unistd.h>

/* Does `mistake` for each `divide` that meets the condition, and steps over the others. */
#define WRONG_IF(name, condition, mistake)                                                         \
    static void step_##name(const delivery *signal) {                                              \
        const ZydisDecodedInstruction divide = instruction_of(signal);                             \
        if (condition)                                                                             \
            (mistake);                                                                             \
        else                                                                                       \
            right_step(signal);                                                                    \
    }                                                                                              \
    SUBJECT(name, .step = step_##name)

#define MOD (divide.raw.modrm.mod)
#define RM (divide.raw.modrm.rm)
#define PREFIXES (divide.raw.prefix_count)

static void miss_by(const delivery *signal, int bytes) {
    right_step(signal);
    signal->context->uc_mcontext.gregs[REG_RIP] += bytes;
}

static void step_and_die(const delivery *signal) {
    right_step(signal);
    right_die(signal);
}

static bool has_prefix(const ZydisDecodedInstruction *divide, unsigned prefix) {
    for (unsigned i = 0; i < divide->raw.prefix_count; i++)
        if (divide->raw.prefixes[i].value == prefix)
            return true;
    return false;
}

WRONG_IF(misses_unprefixed, PREFIXES == 0, miss_by(signal, 1))
WRONG_IF(misses_rip_relative, MOD == 0 && RM == 5, miss_by(signal, -4))
WRONG_IF(misses_sib_without_base, MOD == 0 && RM == 4 && divide.raw.sib.base == 5,
         miss_by(signal, -4))
WRONG_IF(misses_displaced_bp, (MOD == 1 || MOD == 2) && RM == 5, miss_by(signal, 4))
WRONG_IF(misses_one_form,
         PREFIXES == 0 && divide.opcode == 0xf6 && divide.raw.modrm.reg == 7 && MOD == 2 &&
             RM == 4 && divide.raw.sib.scale == 3 && divide.raw.sib.index == 6 &&
             divide.raw.sib.base == 3,
         miss_by(signal, -1))
WRONG_IF(jumps_on_longest, divide.length == 15, set_pc(signal, 0))

WRONG_IF(dies_on_fs, has_prefix(&divide, 0x64), right_die(signal))
WRONG_IF(exits_on_gs, has_prefix(&divide, 0x65), _exit(0))
WRONG_IF(returns_on_address_size, has_prefix(&divide, 0x67), do_nothing(signal))
WRONG_IF(hangs_on_one_form,
         PREFIXES == 0 && divide.opcode == 0xf7 && divide.raw.modrm.reg == 6 && MOD == 3 && RM == 3,
         hang(signal))
WRONG_IF(steps_and_dies_on_longest, divide.length == 15, step_and_die(signal))

/* Its own handler gets the signal, and rightly passes it on to the default action. */
WRONG_IF(steps_and_raises_on_rep, has_prefix(&divide, 0xf3), (right_step(signal), raise(SIGFPE)))

/* A sweep takes a second, so the quick tests make do with one that meets a mistake of each kind. */
static void step_with_many_mistakes(const delivery *signal) {
    const ZydisDecodedInstruction divide = instruction_of(signal);
    if (PREFIXES == 0)
        miss_by(signal, 1);
    else if (divide.length == 15)
        step_and_die(signal);
    else if (PREFIXES == 1 && has_prefix(&divide, 0x67))
        do_nothing(signal);
    else
        right_step(signal);
}
SUBJECT(makes_many_mistakes, .step = step_with_many_mistakes)

/* Not a mistake after all: the signal that it leaves pending is ignored. */
static void step_and_raise_harmlessly(const delivery *signal) {
    set_action(SIGTRAP, SIG_IGN);
    sigset_t trap;
    sigemptyset(&trap);
    sigaddset(&trap, SIGTRAP);
    sigprocmask(SIG_BLOCK, &trap, NULL);
    (void)raise(SIGTRAP);
    right_step(signal);
}
WRONG_IF(leaves_harmless_signal, divide.length == 15, step_and_raise_harmlessly(signal))
