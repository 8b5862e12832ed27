#include "observe/report_hooks.h"

#include "inspect/memory.h"
#include "observe/breakpoint.h"
#include "observe/child/sanitizers.h"
#include "observe/tracee.h"

/* A linker may have folded the hook together with empty functions that are called all the time. */
enum { HIT_LIMIT = 256 };

enum { HOOK_COUNT = 2 };

typedef struct {
    uintptr_t function; /* or 0 */
    void (*stand_in)(void);
} hook;

static hook hook_at(size_t index) {
    const ct_runtimes *runtimes = ct_linked_runtimes();
    const hook hooks[HOOK_COUNT] = {
        {runtimes->empty_ubsan_hook, ct_sanitizers_before_report},
        {runtimes->empty_tsan_hook, ct_sanitizers_after_report},
    };
    return hooks[index];
}

void ct_report_hooks_lay(ct_session *session) {
    const uint8_t opcode = ct_breakpoint_opcode(0);
    for (size_t i = 0; !session->plan->is_program && i < HOOK_COUNT; i++)
        if (hook_at(i).function)
            session->has_report_hooks |=
                ct_memory_patch(session->child, hook_at(i).function, opcode);
}

/* After an exec there is other code at that address. */
static bool has_breakpoint(pid_t thread, uintptr_t function) {
    uint8_t code[16] = {0};
    return ct_memory_read(thread, function, code, sizeof code) == sizeof code &&
           code[0] == ct_breakpoint_opcode(0) &&
           memcmp(code + 1, (const void *)(function + 1), sizeof code - 1) == 0;
}

void ct_report_hooks_remove(const ct_stop *stop) {
    for (size_t i = 0; stop->session->has_report_hooks && i < HOOK_COUNT; i++) {
        uintptr_t function = hook_at(i).function;
        if (function && has_breakpoint(stop->thread, function))
            ct_tracee_write(stop->thread, function, (const void *)function, 1);
    }
}

bool ct_report_hooks_hit(ct_stop *stop, const siginfo_t *info) {
    ct_registers registers = stop->registers;
    uintptr_t address =
        info->si_signo == SIGTRAP ? ct_breakpoint_address(info, ct_registers_pc(&registers)) : 0;
    for (size_t i = 0; address && stop->session->has_report_hooks && i < HOOK_COUNT; i++) {
        if (hook_at(i).function != address)
            continue;
        if (++stop->session->report_hook_hits >= HIT_LIMIT)
            ct_report_hooks_remove(stop);
        ct_registers_set_pc(&registers, (uintptr_t)hook_at(i).stand_in);
        ct_stop_set_registers(stop, &registers);
        return true;
    }
    return false;
}
