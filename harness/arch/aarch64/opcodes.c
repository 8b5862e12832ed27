/* The instructions that are recognised by their bits. */
#include "arch/instruction.h"

#include "arch/aarch64/words.h"
#include "base/memory.h"

/* What has no other kind is taken for a store. */
static bool is_plain_load(uint32_t word) {
    bool is_single = (word & 0x3a000000) == 0x38000000;
    bool is_atomic = (word & 0x3b200c00) == 0x38200000;
    bool is_literal = (word & 0x3b000000) == 0x18000000;
    bool is_swap = (word & 0x3f200000) == 0x08200000 && !ct_is_exclusive(word);
    bool copies_or_sets = (word & 0x3b200c00) == 0x19000400;
    if (copies_or_sets)
        return false;
    if (is_single)
        return !is_atomic &&
               (ct_bits(word, 22, 1) || (ct_bits(word, 23, 1) && !ct_bits(word, 26, 1)));
    return is_literal || (ct_is_load_or_store(word) && ct_bits(word, 22, 1) && !is_swap);
}

/* ldadd and ldeor change memory anew each time. swp and the other atomic operations settle. */
static bool counts_in_memory(uint32_t word) {
    return (word & 0x3f20dc00) == 0x38200000;
}

static bool is_barrier(uint32_t word) {
    return (word & 0xfffff01f) == 0xd503301f;
}

static bool changes_only_registers(uint32_t word) {
    bool reads_thread_pointer = (word & 0xffffffe0) == 0xd53bd040;
    return ct_is_arithmetic(word) || ct_is_jump(word) || ct_conditional_distance(word) ||
           ct_is_hint(word) || is_barrier(word) || reads_thread_pointer;
}

bool ct_instruction_is_transparent(const ct_instruction *instruction) {
    uint32_t word = ct_word_at(instruction->bytes);
    bool uses_vectors = ct_bits(word, 26, 1) && ct_bits(word, 27, 1);
    return instruction->length && !uses_vectors &&
           (changes_only_registers(word) ||
            (ct_is_load_or_store(word) && !ct_is_exclusive(word) && !counts_in_memory(word)));
}

bool ct_instruction_is_local(const ct_instruction *instruction, const ct_registers *registers) {
    uint32_t word = ct_word_at(instruction->bytes);
    (void)registers;
    return changes_only_registers(word) || (is_plain_load(word) && !ct_is_exclusive(word)) ||
           (ct_is_load_or_store(word) && ct_bits(word, 5, 5) == CT_X_STACK);
}

bool ct_instruction_is_trap(const uint8_t *bytes, size_t size) {
    return size >= CT_WORD && ct_is_trap(ct_word_at(bytes));
}

size_t ct_trap_size_before(pid_t thread, uintptr_t pc) {
    uint32_t before = 0;
    ct_memory_read(thread, pc - sizeof before, &before, sizeof before);
    return before == CT_SVC ? CT_WORD : 0;
}

bool ct_instruction_only_returns(const uint8_t *function) {
    return ct_word_at(function) == CT_RET ||
           (ct_is_hint(ct_word_at(function)) && ct_word_at(function + CT_WORD) == CT_RET);
}

const uint8_t *ct_instruction_find_syscall(const uint8_t *bytes, size_t size) {
    for (size_t at = 0; at + CT_WORD <= size; at += CT_WORD)
        if (ct_word_at(bytes + at) == CT_SVC)
            return bytes + at;
    return NULL;
}

/* With an immediate that no compiler uses. */
const uint8_t *ct_breakpoint_code(int handled) {
    static const uint32_t udf = 0x6374;
    static const uint32_t brk = 0xd4200000 | 0x6374 << 5;
    return (const uint8_t *)(handled == SIGTRAP ? &udf : &brk);
}

uintptr_t ct_breakpoint_address(const siginfo_t *info, uintptr_t pc) {
    return (info->si_signo == SIGTRAP && info->si_code == TRAP_BRKPT) ||
                   (info->si_signo == SIGILL && info->si_code == ILL_ILLOPC)
               ? pc
               : 0;
}

/* A step over a system call ends in a signal that seems to come from process 0. */
bool ct_trap_may_end_step(const siginfo_t *trap) {
    return trap->si_code == TRAP_TRACE || trap->si_code == TRAP_HWBKPT ||
           (trap->si_code == SI_USER && trap->si_pid == 0);
}

/* It moves the stack pointer, or stores or loads through it. */
static bool keeps_frame(uint32_t word) {
    bool adds_to_sp = (word & 0xbf8003e0) == 0x910003e0;
    return ct_is_hint(word) || adds_to_sp ||
           (ct_is_load_or_store(word) && ct_bits(word, 5, 5) == CT_X_STACK);
}

/* Without optimisation, an empty function still makes a frame, and saves its arguments in it. */
bool ct_code_only_returns(const uint8_t *code, size_t size) {
    size_t at = 0;
    while (at + CT_WORD <= size && keeps_frame(ct_word_at(code + at)))
        at += CT_WORD;
    return at + CT_WORD <= size && ct_word_at(code + at) == CT_RET;
}

static bool saves_link(uint32_t word) {
    bool is_pair = (word & 0x3a000000) == 0x28000000;
    return ct_is_load_or_store(word) && keeps_frame(word) && !is_plain_load(word) &&
           (ct_bits(word, 0, 5) == CT_X_LINK || (is_pair && ct_bits(word, 10, 5) == CT_X_LINK));
}

size_t ct_instructions_before_calls(const uint8_t *function, size_t size) {
    for (size_t at = 0; at + CT_WORD <= size; at += CT_WORD) {
        uint32_t word = ct_word_at(function + at);
        bool sets_frame_pointer =
            at + CT_WORD < size && (ct_word_at(function + at + CT_WORD) & 0xffc003ff) == 0x910003fd;
        if (saves_link(word))
            return at / CT_WORD + 1 + sets_frame_pointer;
        if (!keeps_frame(word) && !ct_is_arithmetic(word))
            break;
    }
    return 0;
}

/* Each stop clears the exclusive monitor, so a stepped store-exclusive always fails. A sequence
 * that can go back to its start may be waiting for a lock, and for a thread that we hold. That one
 * is stepped until it has come to its store. */
bool ct_atomic_sequence_exits(const uint8_t *code, size_t size, uintptr_t pc, bool *has_failed,
                              ct_hardware_breakpoints *exits) {
    enum { ON_EXECUTION_IN_USER_MODE = 0x1e5 };
    uint32_t first = size >= CT_WORD ? ct_word_at(code) : 0;
    if (!ct_is_exclusive(first) || !ct_bits(first, 22, 1)) {
        *has_failed |= ct_is_exclusive(first);
        return false;
    }
    uintptr_t way_out = 0;
    for (size_t at = CT_WORD; at + CT_WORD <= size && !ct_is_jump(ct_word_at(code + at));
         at += CT_WORD) {
        uint32_t word = ct_word_at(code + at);
        uintptr_t target = pc + at + (uintptr_t)(intptr_t)ct_conditional_distance(word);
        if (ct_is_exclusive(word) && !ct_bits(word, 22, 1)) {
            uintptr_t end = pc + at + CT_WORD;
            way_out = way_out > pc && way_out < end ? 0 : way_out;
            *exits =
                (ct_hardware_breakpoints){.slots = {{end, ON_EXECUTION_IN_USER_MODE},
                                                    {way_out ?: end, ON_EXECUTION_IN_USER_MODE}}};
            *has_failed = false;
            return true;
        }
        if (target == pc && !*has_failed)
            return false;
        way_out = target != pc && target != pc + at ? target : way_out;
    }
    return false;
}
