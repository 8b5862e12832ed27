/* Explains the wrong results of a sweep: one group for each cause, and then a grid by ModRM. */
#include "checks/signals/x86_64/encodings.h"

#include <stdio.h>

enum { GROUP_LIMIT = 12, FAR_AWAY = 64 };

typedef enum {
    ANY,
    REGISTER,
    MEMORY,
    RIP_RELATIVE,
    SIB,
    SIB_WITHOUT_BASE,
    DISPLACED_BP,
    DISPLACEMENT_SIZE,
    MOD,
    OPCODE,
    OPERATION,
    REX_BITS,
    PREFIX,
    PREFIXES_FROM,
    UNPREFIXED,
} feature;

typedef struct {
    feature feature;
    uint8_t value;
    const char *name;
} trait;

/* Of two that fit equally well, the earlier is named. */
static const trait traits[] = {
    {ANY, 0, "any form"},
    {REGISTER, 0, "register operand"},
    {MEMORY, 0, "memory operand"},
    {RIP_RELATIVE, 0, "RIP-relative operand"},
    {SIB, 0, "SIB byte"},
    {SIB_WITHOUT_BASE, 0, "SIB with no base"},
    {DISPLACED_BP, 0, "displacement on rbp or r13"},
    {DISPLACEMENT_SIZE, 1, "8-bit displacement"},
    {DISPLACEMENT_SIZE, 4, "32-bit displacement"},
    {MOD, 2, "32-bit displacement on a base"},
    {OPCODE, CT_DIVIDE_BYTE, "byte operand (F6)"},
    {OPCODE, CT_DIVIDE_WIDE, "wide operand (F7)"},
    {OPERATION, CT_DIV, "DIV"},
    {OPERATION, CT_IDIV, "IDIV"},
    {REX_BITS, 0x40, "REX prefix"},
    {REX_BITS, 0x41, "REX.B"},
    {REX_BITS, 0x42, "REX.X"},
    {REX_BITS, 0x44, "REX.R"},
    {REX_BITS, 0x48, "REX.W"},
    {PREFIX, 0x66, "operand-size prefix (66)"},
    {PREFIX, 0x67, "address-size prefix (67)"},
    {PREFIX, 0xf2, "REPNE prefix (F2)"},
    {PREFIX, 0xf3, "REP prefix (F3)"},
    {PREFIX, 0x26, "ES prefix (26)"},
    {PREFIX, 0x2e, "CS prefix (2E)"},
    {PREFIX, 0x36, "SS prefix (36)"},
    {PREFIX, 0x3e, "DS prefix (3E)"},
    {PREFIX, 0x64, "FS prefix (64)"},
    {PREFIX, 0x65, "GS prefix (65)"},
    {PREFIXES_FROM, 1, "any prefix"},
    {PREFIXES_FROM, 2, "two or more prefixes"},
    {PREFIXES_FROM, 3, "three or more prefixes"},
    {PREFIXES_FROM, 4, "four or more prefixes"},
    {PREFIXES_FROM, 5, "five or more prefixes"},
    {PREFIXES_FROM, 6, "six or more prefixes"},
    {UNPREFIXED, 0, "no prefix"},
};

static bool has_rex_bits(const ct_encoding *encoding, uint8_t bits) {
    for (size_t i = 0; i < encoding->prefix_count; i++)
        if ((encoding->bytes[i] & (0xf0 | bits)) == bits)
            return true;
    return false;
}

static bool has_trait(const ct_encoding *encoding, const trait *wanted) {
    switch (wanted->feature) {
    case ANY:
        return true;
    case REGISTER:
        return encoding->mod == 3;
    case MEMORY:
        return encoding->mod != 3;
    case RIP_RELATIVE:
        return encoding->is_rip_relative;
    case SIB:
        return encoding->has_sib;
    case SIB_WITHOUT_BASE:
        return encoding->has_sib && encoding->base == CT_NO_REGISTER;
    case DISPLACED_BP:
        return encoding->rm == CT_RBP && (encoding->mod == 1 || encoding->mod == 2);
    case DISPLACEMENT_SIZE:
        return encoding->displacement_size == wanted->value;
    case MOD:
        return encoding->mod == wanted->value;
    case OPCODE:
        return encoding->bytes[encoding->prefix_count] == wanted->value;
    case OPERATION:
        return encoding->reg == wanted->value;
    case REX_BITS:
        return has_rex_bits(encoding, wanted->value);
    case PREFIX:
        return ct_encoding_has_prefix(encoding, wanted->value);
    case PREFIXES_FROM:
        return encoding->prefix_count >= wanted->value;
    case UNPREFIXED:
        return encoding->prefix_count == 0;
    }
    return false;
}

/* How a divide went wrong: a distance from the right place, or one of these. */
enum { NOT_ADVANCED = FAR_AWAY + 1, JUMPED, ENDED, HUNG };

static intptr_t symptom_of(const ct_swept *result) {
    intptr_t error = result->advance - result->instruction.length;
    if (result->fate != CT_SWEPT_RESUMED)
        return result->fate == CT_SWEPT_HUNG ? HUNG : ENDED;
    if (result->advance == 0)
        return NOT_ADVANCED;
    return labs(error) > FAR_AWAY ? JUMPED : error;
}

static void describe_symptom(ct_text *text, intptr_t symptom) {
    static const char *const names[] = {"not advanced", "wild jump", "ends the process", "hangs"};
    if (symptom > FAR_AWAY)
        ct_text_add(text, "%s", names[symptom - NOT_ADVANCED]);
    else
        ct_text_add(text, "%ld byte%s %s", labs(symptom), labs(symptom) == 1 ? "" : "s",
                    symptom > 0 ? "too far" : "short");
}

typedef struct {
    const ct_sweep *sweep;
    bool *open; /* for each divide: it is wrong, and in no group yet */
} grouping;

/* A good cause covers many open divides of the symptom, and few that behave otherwise. */
static const trait *likeliest_cause(const grouping *work, intptr_t symptom) {
    const trait *best = &traits[0];
    double best_score = 0;
    for (const trait *candidate = traits; candidate < traits + CT_COUNT(traits); candidate++) {
        double covered = 0;
        double others = 0;
        for (size_t i = 0; i < work->sweep->tried; i++) {
            if (!has_trait(&work->sweep->encodings[i], candidate))
                continue;
            bool alike = symptom_of(&work->sweep->results[i]) == symptom;
            covered += alike && work->open[i];
            others += !alike;
        }
        double precision = covered > 0 ? covered / (covered + others) : 0;
        if (covered * precision * precision > best_score) {
            best_score = covered * precision * precision;
            best = candidate;
        }
    }
    return best;
}

static void add_example(ct_text *text, const ct_sweep *sweep, size_t index) {
    const ct_swept *result = &sweep->results[index];
    ct_text_add(text, "        ");
    ct_describe_bytes(text, &result->instruction);
    ct_text_add(text, "   %s   is %d bytes", result->instruction.text, result->instruction.length);
    if (result->fate == CT_SWEPT_RESUMED)
        ct_text_add(text, ", advanced %ld", result->advance);
    ct_text_add(text, "\n");
}

/* Closes the group, and returns its size. */
static size_t add_group(ct_text *text, const grouping *work, intptr_t symptom) {
    const ct_sweep *sweep = work->sweep;
    const trait *cause = likeliest_cause(work, symptom);
    size_t members = 0;
    size_t shortest = 0;
    for (size_t i = 0; i < sweep->tried; i++) {
        if (!work->open[i] || symptom_of(&sweep->results[i]) != symptom ||
            !has_trait(&sweep->encodings[i], cause))
            continue;
        work->open[i] = false;
        if (members++ == 0 || sweep->encodings[i].size < sweep->encodings[shortest].size)
            shortest = i;
    }
    ct_text_add(text, "%4zu x  ", members);
    describe_symptom(text, symptom);
    ct_text_add(text, ": %s\n", cause->name);
    add_example(text, sweep, shortest);
    return members;
}

static intptr_t commonest_symptom(const grouping *work) {
    size_t counts[FAR_AWAY + HUNG + 1] = {0};
    size_t best = 0;
    for (size_t i = 0; i < work->sweep->tried; i++) {
        size_t slot = (size_t)(symptom_of(&work->sweep->results[i]) + FAR_AWAY);
        if (work->open[i] && ++counts[slot] > counts[best])
            best = slot;
    }
    return (intptr_t)best - FAR_AWAY;
}

static void add_groups(ct_text *text, const ct_sweep *sweep) {
    grouping work = {sweep, calloc(sweep->tried + 1, sizeof(bool))};
    size_t left = 0;
    for (size_t i = 0; work.open && i < sweep->tried; i++) {
        work.open[i] = ct_swept_is_wrong(&sweep->results[i]);
        left += work.open[i];
    }
    for (int groups = 0; left > 0 && groups < GROUP_LIMIT; groups++)
        left -= add_group(text, &work, commonest_symptom(&work));
    if (left > 0)
        ct_text_add(text, "%4zu x  in smaller groups\n", left);
    free(work.open);
}

static void add_grid(ct_text *text, const ct_sweep *sweep) {
    size_t wrong[4][8] = {0};
    for (size_t i = 0; i < sweep->tried; i++)
        wrong[sweep->encodings[i].mod][sweep->encodings[i].rm] +=
            ct_swept_is_wrong(&sweep->results[i]);
    ct_text_add(text, "wrong by ModRM  rm=0    1    2    3    4    5    6    7\n");
    for (int mod = 0; mod < 4; mod++) {
        ct_text_add(text, "         mod=%d ", mod);
        for (int rm = 0; rm < 8; rm++) {
            if (wrong[mod][rm])
                ct_text_add(text, " %4zu", wrong[mod][rm]);
            else
                ct_text_add(text, "    .");
        }
        ct_text_add(text, "\n");
    }
}

void ct_explain_sweep(ct_text *text, const ct_sweep *sweep) {
    add_groups(text, sweep);
    add_grid(text, sweep);
}
