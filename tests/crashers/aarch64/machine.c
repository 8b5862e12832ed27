#include "../machine.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DISTURBED_CONTROL = 0x01400000 }; /* flush to zero, round up */

static uint64_t read_control(void) {
    uint64_t bits = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(bits));
    return bits;
}

static void write_control(uint64_t bits) {
    __asm__ volatile("msr fpcr, %0" : : "r"(bits));
}

static bool has_float_traps(void) {
    uint64_t before = read_control();
    write_control(0x200);
    bool has = read_control() != 0;
    write_control(before);
    return has;
}

/* By trying it, where the crashers read the processor's description of itself. */
static bool traps_on_authentication(void) {
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0);
        (void)signal(SIGILL, SIG_DFL);
        __asm__ volatile("mov x16, 0; mov x17, 4096; hint 8; eor x17, x17, 1 << 54; hint 12"
                         :
                         :
                         : "x16", "x17");
        _exit(0);
    }
    int status = 0;
    return waitpid(child, &status, 0) == child && status != 0;
}

bool ct_machine_lacks(const char *name) {
    bool signs = getauxval(AT_HWCAP) & HWCAP_PACA;
    if (strstr(name, "pointer-auth"))
        return !signs || traps_on_authentication() != (strstr(name, "-trap") != NULL);
    if (strcmp(name, "tag-mismatch") == 0)
        return !(getauxval(AT_HWCAP2) & HWCAP2_MTE);
    if (strstr(name, "float-"))
        return !has_float_traps();
    return strstr("int-div int-overflow x87-div misaligned-sse alignment-check", name);
}

ct_machine_state ct_machine_read_state(void) {
    return (ct_machine_state){
        {read_control(), (uint64_t)prctl(PR_GET_TAGGED_ADDR_CTRL, 0, 0, 0, 0)}};
}

void ct_machine_disturb_state(void) {
    write_control(DISTURBED_CONTROL);
}

bool ct_machine_shield_bus_handler(void) {
    return true;
}

uintptr_t ct_machine_pc(const ucontext_t *context) {
    return context->uc_mcontext.pc;
}

uintptr_t ct_machine_sp(const ucontext_t *context) {
    return context->uc_mcontext.sp;
}

void ct_machine_step_over(ucontext_t *context) {
    context->uc_mcontext.pc += sizeof(uint32_t);
}

bool ct_machine_follows_trap(uintptr_t pc) {
    const uint32_t svc = 0xd4000001;
    return ((const uint32_t *)pc)[-1] == svc;
}
