/* Memory in which a child executes traps. They use no operand, so it holds only their code, and the
 * thread keeps its own stack and registers. */
#include "checks/signals/aarch64/encodings.h"

#include "observe/tracer/control.h"
#include "observe/tracer/detour.h"

#include <sys/mman.h>

/* Each trap has harmless instructions around it, so that a resume among them is a miscount. */
enum { SLOT_WORDS = 8 };

uintptr_t ct_arena_code(const ct_arena *arena, size_t index) {
    return arena->start + (index * SLOT_WORDS + SLOT_WORDS / 2) * sizeof(uint32_t);
}

bool ct_arena_map(ct_arena *arena, ct_stop *stop, ct_encoding *encodings, size_t count) {
    const uint32_t nop = 0xd503201f;
    uint32_t slot[SLOT_WORDS] = {nop, nop, nop, nop, 0, nop, nop, nop};
    const ct_syscall map = {SYS_mmap,
                            {arena->start, count * sizeof slot, PROT_READ | PROT_EXEC,
                             MAP_PRIVATE | MAP_ANONYMOUS, (uint64_t)-1}};
    bool is_written = ct_call_kernel(stop, map, &arena->start);
    for (size_t i = 0; i < count && is_written; i++) {
        slot[SLOT_WORDS / 2] = encodings[i].word;
        is_written =
            ct_ptrace_write(stop->thread->id, arena->start + i * sizeof slot, slot, sizeof slot);
    }
    return is_written;
}

/* A runtime finds its own state through a register, as Go does through x28. */
void ct_arena_clear_registers(ct_registers *registers) {
    registers->user.regs[30] = 0;
}

void ct_arena_aim(const ct_arena *arena, const ct_encoding *encodings, size_t index,
                  ct_registers *registers) {
    (void)encodings;
    ct_registers_set_pc(registers, ct_arena_code(arena, index));
}
