#include "../machine.h"

#include <Zydis/Zydis.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <x86intrin.h>

enum {
    RFLAGS_ALIGNMENT_CHECK = 1 << 18,
    /* Flush to zero, round up, and the invalid flag both raised and unmasked. */
    DISTURBED_MXCSR = 0x8000 | 0x4000 | 0x1f00 | 0x0001,
    DISTURBED_X87_CONTROL = 0x0b7f, /* round up */
    PROTECTION_KEYS = 16,
};

bool ct_machine_lacks(const char *name) {
    (void)name;
    return false;
}

static uint64_t read_key_rights(void) {
    uint64_t rights = 0;
    for (int key = 0; key < PROTECTION_KEYS; key++)
        rights = rights << 2 | (uint64_t)pkey_get(key);
    return rights;
}

static bool keys_are_disturbed;

ct_machine_state ct_machine_read_state(void) {
    struct {
        uint32_t control, status, tags, pointers[4];
    } x87 = {0};
    /* fnstenv also masks every exception, so load what it stored. */
    __asm__ volatile("fnstenv %0\n\tfldenv %0" : "+m"(x87));
    return (ct_machine_state){{_mm_getcsr(), (uint16_t)x87.control, (uint16_t)x87.status,
                               (uint16_t)x87.tags, __readeflags() & RFLAGS_ALIGNMENT_CHECK,
                               keys_are_disturbed ? read_key_rights() : 0}};
}

void ct_machine_disturb_state(void) {
    static const uint16_t control = DISTURBED_X87_CONTROL;
    __asm__ volatile("fldcw %0" : : "m"(control));
    _mm_setcsr(DISTURBED_MXCSR);
    /* This leaves the next free key with full rights, which the default denies it. */
    int key = pkey_alloc(0, 0);
    keys_are_disturbed = key >= 0 && pkey_free(key) == 0;
}

/* In shield.S: the shield clears the flag, then jumps to the shielded handler. */
void ct_machine_shield(void);
void (*ct_machine_shielded)(void);

/* The raw system call, because sigaction would put a sanitizer's wrapper around the shield. */
bool ct_machine_shield_bus_handler(void) {
    struct {
        void (*handler)(void);
        uint64_t flags, restorer, mask;
    } action = {0};
    if (syscall(SYS_rt_sigaction, SIGBUS, NULL, &action, sizeof action.mask) != 0)
        return false;
    ct_machine_shielded = action.handler;
    action.handler = ct_machine_shield;
    return syscall(SYS_rt_sigaction, SIGBUS, &action, NULL, sizeof action.mask) == 0;
}

uintptr_t ct_machine_pc(const ucontext_t *context) {
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
}

uintptr_t ct_machine_sp(const ucontext_t *context) {
    return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
}

void ct_machine_step_over(ucontext_t *context) {
    /* Initialised for MSan, which does not see Zydis write them. */
    ZydisDecoder decoder = {0};
    ZydisDecodedInstruction instruction = {0};
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderDecodeInstruction(&decoder, NULL, (const void *)ct_machine_pc(context),
                                  ZYDIS_MAX_INSTRUCTION_LENGTH, &instruction);
    context->uc_mcontext.gregs[REG_RIP] += instruction.length;
}

bool ct_machine_follows_trap(uintptr_t pc) {
    static const uint8_t int3[] = {0xcc};
    static const uint8_t system_call[] = {0x0f, 0x05};
    const uint8_t *end = (const uint8_t *)pc;
    return memcmp(end - sizeof int3, int3, sizeof int3) == 0 ||
           memcmp(end - sizeof system_call, system_call, sizeof system_call) == 0;
}
