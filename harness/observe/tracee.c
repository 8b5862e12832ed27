#include "observe/tracee.h"

#include "observe/task.h"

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

bool ct_tracee_seize(pid_t process, bool stop_at_exit) {
    return request(PTRACE_SEIZE, process, 0, options(stop_at_exit));
}

bool ct_tracee_stop_at_exit(pid_t thread, bool wanted) {
    return request(PTRACE_SETOPTIONS, thread, 0, options(wanted));
}

bool ct_tracee_resume(pid_t thread, ct_pace pace, int signo) {
    static const int requests[] = {[CT_RUN_FREELY] = PTRACE_CONT,
                                   [CT_RUN_TO_SYSCALL] = PTRACE_SYSCALL,
                                   [CT_RUN_ONE_STEP] = PTRACE_SINGLESTEP};
    return request(requests[pace], thread, 0, (uintptr_t)signo);
}

bool ct_tracee_stay_stopped(pid_t thread) {
    return request(PTRACE_LISTEN, thread, 0, 0);
}

bool ct_tracee_interrupt(pid_t thread) {
    return request(PTRACE_INTERRUPT, thread, 0, 0);
}

bool ct_tracee_detach(pid_t thread, int signo) {
    return request(PTRACE_DETACH, thread, 0, (uintptr_t)signo);
}

size_t ct_tracee_get_register_set(pid_t thread, unsigned set, void *buffer, size_t capacity) {
    struct iovec piece = {memset(buffer, 0, capacity), capacity};
    return request(PTRACE_GETREGSET, thread, set, (uintptr_t)&piece) ? piece.iov_len : 0;
}

bool ct_tracee_set_register_set(pid_t thread, unsigned set, const void *buffer, size_t size) {
    struct iovec piece = {(void *)buffer, size};
    return request(PTRACE_SETREGSET, thread, set, (uintptr_t)&piece);
}

bool ct_tracee_get_registers(pid_t thread, ct_registers *registers) {
    return ct_tracee_get_register_set(thread, NT_PRSTATUS, registers, sizeof *registers) > 0;
}

bool ct_tracee_set_registers(pid_t thread, const ct_registers *registers) {
    return ct_tracee_set_register_set(thread, NT_PRSTATUS, registers, sizeof *registers);
}

bool ct_tracee_get_vectors(pid_t thread, ct_vector_registers *vectors) {
    return ct_tracee_get_register_set(thread, NT_PRFPREG, vectors, sizeof *vectors) > 0;
}

bool ct_tracee_set_vectors(pid_t thread, const ct_vector_registers *vectors) {
    return ct_tracee_set_register_set(thread, NT_PRFPREG, vectors, sizeof *vectors);
}

bool ct_tracee_get_signal(pid_t thread, siginfo_t *info) {
    *info = (siginfo_t){0};
    return request(PTRACE_GETSIGINFO, thread, 0, (uintptr_t)info);
}

bool ct_tracee_set_signal(pid_t thread, const siginfo_t *info) {
    return request(PTRACE_SETSIGINFO, thread, 0, (uintptr_t)info);
}

bool ct_tracee_get_syscall(pid_t thread, ct_syscall *call) {
    struct __ptrace_syscall_info info = {0};
    bool done = request(PTRACE_GET_SYSCALL_INFO, thread, sizeof info, (uintptr_t)&info);
    call->is_entry = info.op == PTRACE_SYSCALL_INFO_ENTRY;
    call->number = info.entry.nr;
    memcpy(call->arguments, info.entry.args, sizeof call->arguments);
    return done;
}

bool ct_tracee_get_message(pid_t thread, unsigned long *message) {
    *message = 0;
    return request(PTRACE_GETEVENTMSG, thread, 0, (uintptr_t)message);
}

bool ct_tracee_get_mask(pid_t thread, uint64_t *mask) {
    *mask = 0;
    return request(PTRACE_GETSIGMASK, thread, sizeof *mask, (uintptr_t)mask);
}

bool ct_tracee_set_mask(pid_t thread, uint64_t mask) {
    return request(PTRACE_SETSIGMASK, thread, sizeof mask, (uintptr_t)&mask);
}

bool ct_tracee_write(pid_t thread, uintptr_t address, const void *bytes, size_t size) {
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

static bool status_lists(const ct_text *status, const char *field, int signo) {
    const char *line = strstr(ct_text_string(status), field);
    return line && (strtoull(line + strlen(field), NULL, 16) & ct_signal_bit(signo));
}

bool ct_tracee_is_zombie(pid_t thread) {
    ct_text status = ct_task_entry(thread, "status");
    bool zombie = strstr(ct_text_string(&status), "\nState:\tZ") != NULL;
    ct_text_free(&status);
    return zombie;
}

ct_action ct_tracee_action(pid_t thread, int signo) {
    ct_text status = ct_task_entry(thread, "status");
    ct_action action = CT_ACTION_DEFAULT;
    if (status_lists(&status, "\nSigCgt:", signo))
        action = CT_ACTION_HANDLER;
    else if (status_lists(&status, "\nSigIgn:", signo))
        action = CT_ACTION_IGNORE;
    ct_text_free(&status);
    return action;
}
