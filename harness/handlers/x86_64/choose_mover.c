/* Picks among the movers of movers.S, and recovers from their faults. All of it is
 * async-signal-safe. */
#include "handlers/movers.h"

#include <cpuid.h>
#include <stdatomic.h>
#include <ucontext.h>

#pragma GCC visibility push(hidden)
ct_mover ct_exact_up_1, ct_exact_up_2, ct_exact_up_4, ct_exact_up_8;
ct_mover ct_exact_down_1, ct_exact_down_2, ct_exact_down_4, ct_exact_down_8;
ct_mover ct_copy_up_16, ct_copy_down_16, ct_swap_up_16, ct_swap_down_16;
ct_mover ct_copy_up_32, ct_copy_down_32, ct_swap_up_32, ct_swap_down_32;
ct_mover ct_copy_up_64, ct_copy_down_64, ct_swap_up_64, ct_swap_down_64;
extern const char ct_accesses_start[], ct_avx_accesses_start[], ct_accesses_end[];
extern const char ct_abandon[], ct_abandon_avx[];
atomic_bool ct_has_fast_strings; /* movers.S reads it */
#pragma GCC visibility pop

enum { SSE2, SSSE3, AVX2, AVX512, UNKNOWN };

/* By instruction set, then by whether they swap, then by direction. */
static ct_mover *const fast_movers[][2][2] = {
    [SSE2] = {{ct_copy_up_16, ct_copy_down_16}, {NULL, NULL}},
    [SSSE3] = {{ct_copy_up_16, ct_copy_down_16}, {ct_swap_up_16, ct_swap_down_16}},
    [AVX2] = {{ct_copy_up_32, ct_copy_down_32}, {ct_swap_up_32, ct_swap_down_32}},
    [AVX512] = {{ct_copy_up_64, ct_copy_down_64}, {ct_swap_up_64, ct_swap_down_64}},
};

static atomic_uint chosen_set = UNKNOWN;

static bool has_all(unsigned bits, unsigned wanted) {
    return (bits & wanted) == wanted;
}

/* The registers that the kernel saves, as bits of XCR0. */
static unsigned saved_registers(void) {
    unsigned low = 0;
    __asm__ volatile("xgetbv" : "=a"(low) : "c"(0) : "edx");
    return low;
}

static unsigned newest_set(void) {
    enum { YMM_STATE = 0x06, ZMM_STATE = 0xe6 };
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
    if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx) || !has_all(ecx, bit_SSSE3))
        return SSE2;
    if (!has_all(ecx, bit_OSXSAVE | bit_AVX) || !has_all(saved_registers(), YMM_STATE) ||
        !__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) || !has_all(ebx, bit_AVX2))
        return SSSE3;
    /* VBMI2 is not used. It tells apart the early processors that slow down for 512-bit vectors. */
    bool is_wide = has_all(ebx, bit_AVX512F | bit_AVX512BW) && has_all(ecx, bit_AVX512VBMI2) &&
                   has_all(saved_registers(), ZMM_STATE);
    return is_wide ? AVX512 : AVX2;
}

static bool has_fast_strings(void) {
    enum { ERMS = 1 << 9 };
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
    return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && has_all(ebx, ERMS);
}

static bool is_amd(void) {
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
    return __get_cpuid(0, &eax, &ebx, &ecx, &edx) && ebx == signature_AMD_ebx;
}

/* Threads that race here store the same values. */
static unsigned choose(unsigned set, bool may_use_strings) {
    atomic_store(&ct_has_fast_strings, may_use_strings && has_fast_strings());
    atomic_store(&chosen_set, set);
    return set;
}

__attribute__((noinline, cold)) static unsigned choose_newest(void) {
    /* AMD's processors without AVX-512 claim fast strings too, but there a loop is faster. */
    unsigned set = newest_set();
    return choose(set, set >= (is_amd() ? AVX512 : AVX2));
}

bool ct_force_instruction_set(unsigned rank) {
    if (rank > newest_set())
        return false;
    choose(rank, rank >= AVX2);
    return true;
}

ct_mover *ct_exact_mover(size_t element, ct_direction direction) {
    static ct_mover *const movers[][2] = {{ct_exact_up_1, ct_exact_down_1},
                                          {ct_exact_up_2, ct_exact_down_2},
                                          {ct_exact_up_4, ct_exact_down_4},
                                          {ct_exact_up_8, ct_exact_down_8}};
    return movers[__builtin_ctzl(element)][direction];
}

ct_mover *ct_fast_mover(size_t element, ct_direction direction) {
    unsigned set = atomic_load_explicit(&chosen_set, memory_order_relaxed);
    if (set == UNKNOWN)
        set = choose_newest();
    ct_mover *mover = fast_movers[set][element > 1][direction];
    return mover ? mover : ct_exact_mover(element, direction);
}

bool ct_abandon_access(void *context) {
    greg_t *pc = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    if (*pc < (greg_t)ct_accesses_start || *pc >= (greg_t)ct_accesses_end)
        return false;
    *pc = (greg_t)(*pc >= (greg_t)ct_avx_accesses_start ? ct_abandon_avx : ct_abandon);
    return true;
}
