/* Memory in which a child executes divides: their code, a stack, and zeroes to divide by. It lies
 * below 2 GiB, where 32-bit addresses and displacements reach. */
#include "checks/signals/x86_64/arena.h"

#include "base/memory.h"
#include "observe/tracer/detour.h"

#include <sys/mman.h>
#include <sys/syscall.h>

/* A guard page, a stack, then a page of zeroes and the code. Every operand is aimed at the top of
 * the stack: just below it is the red zone, which no signal frame touches. */
enum {
    PAGE = 4096,
    ZEROES = PAGE + 1024 * 1024,
    CODE = ZEROES + PAGE,
    SLOT = 32,
    INT3 = 0xcc,
    SHORT_DISPLACEMENT = -4,
    LONG_DISPLACEMENT = 0x100,
    IN_THREAD_BLOCK = 0x40,
};

static bool uses_fs(const ct_encoding *encoding) {
    return encoding->mod != 3 && ct_encoding_has_prefix(encoding, CT_PREFIX_FS);
}

static uintptr_t target(const ct_arena *arena, const ct_encoding *encoding) {
    return uses_fs(encoding) ? IN_THREAD_BLOCK : arena->start + ZEROES;
}

uintptr_t ct_arena_code(const ct_arena *arena, size_t index) {
    return arena->start + CODE + index * SLOT;
}

static uint32_t displacement(const ct_arena *arena, const ct_encoding *encoding, size_t index) {
    if (encoding->is_rip_relative)
        return (uint32_t)(target(arena, encoding) - ct_arena_code(arena, index) - encoding->size);
    if (encoding->base == CT_NO_REGISTER)
        return (uint32_t)target(arena, encoding);
    return (uint32_t)(encoding->displacement_size == 1 ? SHORT_DISPLACEMENT : LONG_DISPLACEMENT);
}

static bool write_code(const ct_arena *arena, pid_t thread, ct_encoding *encodings, size_t count) {
    size_t size = (count + 1) * SLOT;
    uint8_t *code = malloc(size);
    if (!code)
        return false;
    memset(code, INT3, size);
    for (size_t i = 0; i < count; i++) {
        ct_encoding *encoding = &encodings[i];
        uint32_t value = displacement(arena, encoding, i);
        memcpy(encoding->bytes + encoding->size - encoding->displacement_size, &value,
               encoding->displacement_size);
        memcpy(code + i * SLOT, encoding->bytes, encoding->size);
    }
    bool is_written = ct_memory_patch(thread, arena->start + CODE, code, size);
    free(code);
    return is_written;
}

bool ct_arena_map(ct_arena *arena, ct_stop *stop, ct_encoding *encodings, size_t count) {
    size_t code_size = (count + 1) * SLOT;
    uintptr_t unused = 0;
    const ct_syscall map = {SYS_mmap,
                            {arena->start, CODE + code_size, PROT_READ | PROT_EXEC,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, (uint64_t)-1}};
    if (!ct_call_kernel(stop, map, &arena->start))
        return false;
    const ct_syscall guard = {SYS_mprotect, {arena->start, PAGE, PROT_NONE}};
    const ct_syscall data = {SYS_mprotect,
                             {arena->start + PAGE, CODE - PAGE, PROT_READ | PROT_WRITE}};
    return ct_call_kernel(stop, guard, &unused) && ct_call_kernel(stop, data, &unused) &&
           write_code(arena, stop->thread->id, encodings, count);
}

unsigned long long *ct_general_register(ct_registers *r, int number) {
    unsigned long long *const all[] = {&r->rax, &r->rcx, &r->rdx, &r->rbx, &r->rsp, &r->rbp,
                                       &r->rsi, &r->rdi, &r->r8,  &r->r9,  &r->r10, &r->r11,
                                       &r->r12, &r->r13, &r->r14, &r->r15};
    return all[number];
}

void ct_arena_clear_registers(ct_registers *registers) {
    for (int number = 0; number < 16; number++)
        *ct_general_register(registers, number) = 0;
}

/* Without a REX byte, byte registers 4 to 7 are ah, ch, dh and bh. */
static int divisor_register(const ct_encoding *encoding) {
    size_t count = encoding->prefix_count;
    bool has_rex = count && (encoding->bytes[count - 1] & 0xf0) == 0x40;
    bool is_high_byte = encoding->bytes[count] == CT_DIVIDE_BYTE && !has_rex && encoding->rm >= 4;
    return is_high_byte ? encoding->rm - 4 : encoding->base;
}

/* Too large at every width, whatever the divisor. */
static void overflow_the_quotient(const ct_encoding *encoding, ct_registers *registers) {
    registers->rax = encoding->reg == CT_IDIV ? 0x7f7f7f7f7f7f7f7fULL : ~0ULL;
    registers->rdx = registers->rax;
}

static void aim_at_memory(const ct_arena *arena, const ct_encoding *encoding,
                          ct_registers *registers) {
    if (encoding->index != CT_NO_REGISTER)
        *ct_general_register(registers, encoding->index) = 0;
    if (encoding->base != CT_NO_REGISTER)
        *ct_general_register(registers, encoding->base) =
            target(arena, encoding) / (encoding->base == encoding->index ? 1 + encoding->scale : 1);
}

void ct_arena_aim(const ct_arena *arena, const ct_encoding *encodings, size_t index,
                  ct_registers *registers) {
    const ct_encoding *encoding = &encodings[index];
    bool divides_by_sp = encoding->mod == 3 && divisor_register(encoding) == CT_RSP;
    if (encoding->mod == 3)
        *ct_general_register(registers, divisor_register(encoding)) = 0;
    else
        aim_at_memory(arena, encoding, registers);
    /* Neither the stack pointer nor the thread's control block can be made zero. */
    if (divides_by_sp || uses_fs(encoding))
        overflow_the_quotient(encoding, registers);
    /* A program with no C library may have no control block. */
    if (uses_fs(encoding) && !registers->fs_base)
        registers->fs_base = arena->start + ZEROES;
    if (ct_encoding_has_prefix(encoding, CT_PREFIX_GS))
        registers->gs_base = 0;
    registers->rsp = arena->start + ZEROES;
    ct_registers_set_pc(registers, ct_arena_code(arena, index));
}
