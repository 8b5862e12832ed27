#include "checks/signals/x86_64/wide_state.h"

#include <cpuid.h>
#include <elf.h>

/* Where ptrace keeps the components that are enabled, and those that are in use. */
enum { ENABLED_AT = 464, IN_USE_AT = 512, XSAVE_LEAF = 0xd };

static const struct {
    unsigned number;
    bool is_data; /* any value will do for it */
    const char *name;
} components[] = {
    {2, true, "the upper halves of ymm0 to ymm15"}, {5, true, "the mask registers"},
    {6, true, "the upper halves of zmm0 to zmm15"}, {7, true, "zmm16 to zmm31"},
    {9, false, "the protection-key rights"},
};

/* Returns its size, or 0 if the state has no such component. */
static size_t locate(const ct_wide_state *state, unsigned number, size_t *offset) {
    uint64_t enabled = 0;
    memcpy(&enabled, state->bytes + ENABLED_AT, sizeof enabled);
    unsigned size = 0, start = 0, unused = 0;
    if (!(enabled >> number & 1) ||
        !__get_cpuid_count(XSAVE_LEAF, number, &size, &start, &unused, &unused))
        return 0;
    *offset = start;
    return start + size <= state->size ? size : 0;
}

void ct_wide_state_read(ct_wide_state *state, ct_stop *stop) {
    state->size = ct_ptrace_get_register_set(stop->thread->id, NT_X86_XSTATE, state->bytes,
                                             sizeof state->bytes);
}

void ct_wide_state_fill(ct_stop *stop) {
    ct_wide_state state;
    ct_wide_state_read(&state, stop);
    /* The kernel takes only the whole of it. */
    if (state.size == 0 || state.size == sizeof state.bytes)
        return;
    for (size_t i = 0; i < CT_COUNT(components); i++) {
        size_t offset = 0;
        size_t size = components[i].is_data ? locate(&state, components[i].number, &offset) : 0;
        /* A mask register may be only 16 bits wide. */
        for (size_t at = 0; at < size; at += sizeof(uint64_t))
            state.bytes[offset + at] = (uint8_t)(1 + at / sizeof(uint64_t));
        if (size)
            state.bytes[IN_USE_AT] |= (uint8_t)(1U << components[i].number);
    }
    ct_stop_check(
        stop, ct_ptrace_set_register_set(stop->thread->id, NT_X86_XSTATE, state.bytes, state.size),
        "cannot set the vector registers");
}

void ct_wide_state_compare(ct_text *changes, const ct_wide_state *before,
                           const ct_wide_state *after) {
    for (size_t i = 0; i < CT_COUNT(components); i++) {
        size_t offset = 0;
        size_t size = locate(before, components[i].number, &offset);
        if (memcmp(before->bytes + offset, after->bytes + offset, size) != 0)
            ct_text_add(changes, "%s%s", changes->size ? ", " : "", components[i].name);
    }
}
