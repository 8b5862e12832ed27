#include "observe/remote.h"

#include "inspect/address_map.h"
#include "inspect/memory.h"

#include <errno.h>
#include <sys/wait.h>
#include <time.h>

enum { PAGE = 4096, HIGHEST_ERROR = 4095 };

static uintptr_t find_in_mapping(pid_t thread, const ct_mapping *mapping) {
    uint8_t page[PAGE];
    for (uintptr_t at = mapping->start; at < mapping->end; at += PAGE) {
        const uint8_t *found =
            ct_instruction_find_syscall(page, ct_memory_read(thread, at, page, sizeof page));
        if (found)
            return at + (uintptr_t)(found - page);
    }
    return 0;
}

/* Borrowing one means that no code has to be patched under the other threads. */
static uintptr_t find_syscall_instruction(pid_t thread) {
    ct_text map = {0};
    ct_address_map_read(&map, thread);
    uintptr_t found = 0;
    ct_mapping mapping;
    for (const char *at = ct_text_string(&map); !found && ct_address_map_next(&at, &mapping);)
        if (mapping.executable && mapping.path_size > 0)
            found = find_in_mapping(thread, &mapping);
    ct_text_free(&map);
    return found;
}

/* Takes only stops, so that the tracer's loop still gets the status if the thread is killed. It
 * cannot block on a leader that has died before its threads, whose end waits for theirs. */
static bool await_stop(pid_t thread, int *status) {
    for (;;) {
        siginfo_t info = {0};
        if (waitid(P_PID, (id_t)thread, &info, WSTOPPED | WNOHANG | (int)__WALL) != 0 ||
            (!info.si_pid && ct_tracee_is_zombie(thread))) {
            errno = ESRCH;
            return false;
        }
        *status = info.si_status;
        if (info.si_pid)
            return true;
        const struct timespec nap = {0, 20000};
        nanosleep(&nap, NULL);
    }
}

static bool run_through_syscall(pid_t thread) {
    for (int syscall_stops = 0, status = 0; syscall_stops < 2;) {
        if (!ct_tracee_resume(thread, CT_RUN_TO_SYSCALL, 0) || !await_stop(thread, &status))
            return false;
        syscall_stops += status == (SIGTRAP | 0x80);
        if (status == SIGSYS || status == SIGSEGV) {
            errno = EPERM;
            return false;
        }
    }
    return true;
}

bool ct_remote_syscall(ct_stop *stop, long number, const uintptr_t arguments[6],
                       uintptr_t *result) {
    pid_t thread = stop->thread;
    uintptr_t instruction = find_syscall_instruction(thread);
    if (!instruction) {
        errno = ct_tracee_is_zombie(thread) ? ESRCH : EACCES;
        return false;
    }
    ct_registers registers = stop->registers;
    ct_registers_begin_syscall(&registers, instruction, number, arguments);
    uint64_t mask = 0;
    if (!ct_tracee_get_mask(thread, &mask) || !ct_tracee_set_mask(thread, ~UINT64_C(0)) ||
        !ct_tracee_set_registers(thread, &registers) || !run_through_syscall(thread) ||
        !ct_tracee_get_registers(thread, &registers) || !ct_tracee_set_mask(thread, mask) ||
        !ct_tracee_set_registers(thread, &stop->registers))
        return false;
    *result = ct_registers_result(&registers);
    errno = (int)-*result;
    return *result < (uintptr_t)-HIGHEST_ERROR;
}
