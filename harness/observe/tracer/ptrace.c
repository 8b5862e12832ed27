#include "observe/tracer/ptrace.h"

#include "inspect/task.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* The bare system call: sanitizers' wrappers of ptrace know only some of the requests. */
static bool request(int what, pid_t thread, uintptr_t address, uintptr_t data) {
    return syscall(SYS_ptrace, (long)what, (long)thread, address, data) >= 0;
}

static uintptr_t options(bool stop_at_exit) {
    uintptr_t always = PTRACE_O_EXITKILL | PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACECLONE |
                       PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC;
    return always | (stop_at_exit ? PTRACE_O_TRACEEXIT : 0);
}

bool ct_ptrace_seize(pid_t process, bool stop_at_exit) {
    return request(PTRACE_SEIZE, process, 0, options(stop_at_exit));
}

bool ct_ptrace_stop_at_exit(pid_t thread, bool wanted) {
    return request(PTRACE_SETOPTIONS, thread, 0, options(wanted));
}

bool ct_ptrace_resume(pid_t thread, ct_pace pace, int signo) {
    static const int requests[] = {[CT_RUN_FREELY] = PTRACE_CONT,
                                   [CT_RUN_TO_SYSCALL] = PTRACE_SYSCALL,
                                   [CT_RUN_ONE_STEP] = PTRACE_SINGLESTEP};
    return request(requests[pace], thread, 0, (uintptr_t)signo);
}

bool ct_ptrace_stay_stopped(pid_t thread) {
    return request(PTRACE_LISTEN, thread, 0, 0);
}

bool ct_ptrace_interrupt(pid_t thread) {
    return request(PTRACE_INTERRUPT, thread, 0, 0);
}

bool ct_ptrace_detach(pid_t thread, int signo) {
    return request(PTRACE_DETACH, thread, 0, (uintptr_t)signo);
}

size_t ct_ptrace_get_register_set(pid_t thread, unsigned set, void *buffer, size_t capacity) {
    struct iovec piece = {memset(buffer, 0, capacity), capacity};
    return request(PTRACE_GETREGSET, thread, set, (uintptr_t)&piece) ? piece.iov_len : 0;
}

bool ct_ptrace_set_register_set(pid_t thread, unsigned set, const void *buffer, size_t size) {
    struct iovec piece = {(void *)buffer, size};
    return request(PTRACE_SETREGSET, thread, set, (uintptr_t)&piece);
}

bool ct_ptrace_get_registers(pid_t thread, ct_registers *registers) {
    const ct_register_set *part = ct_register_sets;
    while (part->set && ct_ptrace_get_register_set(thread, part->set,
                                                   (char *)registers + part->offset, part->size))
        part++;
    return !part->set;
}

bool ct_ptrace_set_registers(pid_t thread, const ct_registers *registers) {
    const ct_register_set *part = ct_register_sets;
    while (part->set && ct_ptrace_set_register_set(
                            thread, part->set, (const char *)registers + part->offset, part->size))
        part++;
    return !part->set;
}

void ct_ptrace_get_scalable(pid_t thread, ct_scalable_registers *scalable) {
    if (CT_SCALABLE_SET != 0)
        ct_ptrace_get_register_set(thread, CT_SCALABLE_SET, scalable, sizeof *scalable);
}

bool ct_ptrace_set_scalable(pid_t thread, const ct_scalable_registers *scalable) {
    size_t size = ct_scalable_size(scalable);
    return size == 0 || ct_ptrace_set_register_set(thread, CT_SCALABLE_SET, scalable, size);
}

bool ct_ptrace_get_signal(pid_t thread, siginfo_t *info) {
    *info = (siginfo_t){0};
    return request(PTRACE_GETSIGINFO, thread, 0, (uintptr_t)info);
}

bool ct_ptrace_set_signal(pid_t thread, const siginfo_t *info) {
    return request(PTRACE_SETSIGINFO, thread, 0, (uintptr_t)info);
}

bool ct_ptrace_get_syscall(pid_t thread, bool *is_entry, ct_syscall *call) {
    struct __ptrace_syscall_info info = {0};
    bool done = request(PTRACE_GET_SYSCALL_INFO, thread, sizeof info, (uintptr_t)&info);
    *is_entry = info.op == PTRACE_SYSCALL_INFO_ENTRY;
    if (*is_entry) {
        call->number = (long)info.entry.nr;
        memcpy(call->arguments, info.entry.args, sizeof call->arguments);
    }
    return done;
}

bool ct_ptrace_is_at_syscall(pid_t thread) {
    struct __ptrace_syscall_info info = {0};
    request(PTRACE_GET_SYSCALL_INFO, thread, sizeof info, (uintptr_t)&info);
    return info.op != PTRACE_SYSCALL_INFO_NONE;
}

bool ct_ptrace_get_message(pid_t thread, unsigned long *message) {
    *message = 0;
    return request(PTRACE_GETEVENTMSG, thread, 0, (uintptr_t)message);
}

uint64_t ct_ptrace_mask(pid_t thread) {
    uint64_t mask = 0;
    request(PTRACE_GETSIGMASK, thread, sizeof mask, (uintptr_t)&mask);
    return mask;
}

bool ct_ptrace_set_mask(pid_t thread, uint64_t mask) {
    return request(PTRACE_SETSIGMASK, thread, sizeof mask, (uintptr_t)&mask);
}

bool ct_ptrace_write(pid_t thread, uintptr_t address, const void *bytes, size_t size) {
    while (size > 0) {
        uintptr_t word = 0;
        size_t skipped = address % sizeof word;
        size_t part = sizeof word - skipped < size ? sizeof word - skipped : size;
        if (part < sizeof word &&
            !request(PTRACE_PEEKDATA, thread, address - skipped, (uintptr_t)&word))
            return false;
        memcpy((char *)&word + skipped, bytes, part);
        if (!request(PTRACE_POKEDATA, thread, address - skipped, word))
            return false;
        address += part;
        bytes = (const char *)bytes + part;
        size -= part;
    }
    return true;
}
