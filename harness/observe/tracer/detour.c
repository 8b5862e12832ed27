#include "observe/tracer/detour.h"

#include "base/memory.h"
#include "inspect/address_map.h"
#include "inspect/signals.h"
#include "inspect/task.h"
#include "observe/tracer/breakpoints.h"
#include "observe/tracer/control.h"

#include <elf.h>
#include <errno.h>

enum { PAGE = 4096, HIGHEST_ERROR = 4095 };
#define TIME_TO_STOP (10 * CT_SECOND)

ct_detour ct_detour_begin(ct_stop *stop) {
    ct_stop_reveal_registers(stop);
    pid_t thread = stop->thread->id;
    ct_detour detour = {stop->kind, stop->registers, .mask = ct_ptrace_mask(thread)};
    ct_ptrace_get_register_set(thread, NT_PRFPREG, &detour.vectors, sizeof detour.vectors);
    ct_ptrace_get_scalable(thread, &detour.scalable);
    return detour;
}

void ct_detour_enter(ct_stop *stop, const ct_detour *detour, uintptr_t function,
                     uintptr_t stack_top, const uint64_t arguments[6]) {
    ct_registers registers = detour->registers;
    uintptr_t stack = stack_top ? stack_top : ct_registers_free_stack(&registers);
    uintptr_t return_slot = ct_registers_begin_call(&registers, function, stack, arguments);
    if (return_slot)
        ct_ptrace_write(stop->thread->id, return_slot, &(uintptr_t){0}, sizeof(uintptr_t));
    ct_stop_set_registers(stop, &registers);
}

void ct_detour_end(ct_stop *stop, const ct_detour *detour) {
    ct_stop_reveal_registers(stop);
    pid_t thread = stop->thread->id;
    ct_registers registers = detour->registers;
    if (detour->kind == CT_STOP_SYSCALL_ENTRY)
        ct_registers_repeat_syscall(&registers);
    else if (detour->kind != CT_STOP_SIGNAL)
        ct_registers_restart_if_interrupted(&registers);
    ct_stop_set_registers(stop, &registers);
    ct_ptrace_set_register_set(thread, NT_PRFPREG, &detour->vectors, sizeof detour->vectors);
    ct_ptrace_set_scalable(thread, &detour->scalable);
    ct_ptrace_set_mask(thread, detour->mask);
}

/* Its creator may wait for a new thread to run. */
static void let_new_thread_run(const ct_stop *stop, int64_t until) {
    ct_session *session = stop->session;
    unsigned long id = 0;
    ct_stop_kind kind;
    const ct_thread *thread = ct_ptrace_get_message(stop->thread->id, &id)
                                  ? ct_threads_add(&session->threads, (pid_t)id, session->child)
                                  : NULL;
    if (thread && ct_thread_await(session, thread, until, &kind))
        ct_ptrace_resume(thread->id, CT_RUN_FREELY, 0);
}

/* Runs the thread up to a signal, or with CT_RUN_TO_SYSCALL through one system call. */
static bool run_alone(const ct_stop *stop, ct_pace pace, int64_t until, ct_stop *last) {
    ct_stop_kind kind = CT_STOP_RESTING;
    for (int syscall_stops = 0; kind != CT_STOP_SIGNAL && syscall_stops < 2;) {
        if (!ct_ptrace_resume(stop->thread->id, pace, 0) ||
            !ct_thread_await(stop->session, stop->thread, until, &kind))
            return false;
        syscall_stops += kind == CT_STOP_SYSCALL_ENTRY;
        if (kind == CT_STOP_CREATING)
            let_new_thread_run(stop, until);
    }
    return ct_stop_open(last, stop->session, stop->thread, kind);
}

/* Any signal that cannot be blocked brings it to a stop from which another can be delivered. */
static void break_off(const ct_stop *stop) {
    ct_stop_kind kind;
    tgkill(stop->thread->process, stop->thread->id, SIGSTOP);
    while (ct_thread_await(stop->session, stop->thread, ct_now() + TIME_TO_STOP, &kind) &&
           kind != CT_STOP_SIGNAL)
        ct_ptrace_resume(stop->thread->id, CT_RUN_FREELY, 0);
}

bool ct_call_function(ct_stop *stop, uintptr_t function, uintptr_t stack_top,
                      const uint64_t arguments[6], int64_t until, uintptr_t *result) {
    int64_t start = ct_now();
    const ct_detour detour = ct_detour_begin(stop);
    ct_breakpoints_lift(stop);
    /* Its return raises SIGSEGV, whose action the kernel would reset if that were blocked. */
    ct_ptrace_set_mask(stop->thread->id, ~ct_signal_bit(SIGSEGV));
    ct_detour_enter(stop, &detour, function, stack_top, arguments);
    ct_stop last = {0};
    int error = run_alone(stop, CT_RUN_FREELY, until, &last) ? 0 : errno;
    if (error == ETIMEDOUT)
        break_off(stop);
    else if (!error && ct_registers_pc(&last.registers) != 0)
        error = EFAULT;
    *result = ct_registers_result(&last.registers);
    ct_detour_end(stop, &detour);
    ct_ptrace_set_signal(stop->thread->id, &stop->signal);
    ct_session_excuse(stop->session, start);
    errno = error;
    return !error;
}

/* The thread's function is an address with no code, so it stops there, ready to run any other. */
bool ct_start_thread(ct_stop *stop, uintptr_t create, uint64_t argument, int64_t until,
                     uintptr_t *handle, ct_stop *started) {
    enum { NO_CODE = 8 };
    ct_session *session = stop->session;
    uintptr_t slot = (ct_registers_free_stack(&stop->registers) & -sizeof slot) - sizeof slot;
    uintptr_t error = 0;
    if (!ct_call_function(stop, create, slot, (const uint64_t[6]){slot, 0, NO_CODE, argument},
                          until, &error))
        return false;
    *handle = ct_memory_word(stop->thread->id, slot);
    ct_thread *newest = stop->thread;
    CT_EACH_THREAD (thread, &session->threads)
        newest = thread;
    ct_stop_kind kind;
    errno = (int)error ?: newest == stop->thread ? ECHILD : 0;
    if (errno || !newest || !ct_thread_await(session, newest, until, &kind) ||
        !ct_stop_open(started, session, newest, kind))
        return false;
    errno = EFAULT;
    return ct_registers_pc(&started->registers) == NO_CODE &&
           ct_ptrace_set_mask(newest->id, ct_ptrace_mask(stop->thread->id));
}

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

bool ct_call_kernel(ct_stop *stop, ct_syscall call, uintptr_t *result) {
    pid_t thread = stop->thread->id;
    uintptr_t instruction = find_syscall_instruction(thread);
    if (!instruction) {
        errno = ct_task_read(thread).state == 'Z' ? ESRCH : EACCES;
        return false;
    }
    const ct_detour detour = ct_detour_begin(stop);
    ct_registers registers = stop->registers;
    ct_registers_begin_syscall(&registers, instruction, &call);
    ct_stop last;
    if (!ct_ptrace_set_mask(thread, ~UINT64_C(0)) || !ct_ptrace_set_registers(thread, &registers) ||
        !run_alone(stop, CT_RUN_TO_SYSCALL, ct_now() + TIME_TO_STOP, &last))
        return false;
    ct_detour_end(stop, &detour);
    *result = ct_registers_result(&last.registers);
    /* A signal here is a seccomp filter's answer. */
    errno = last.kind == CT_STOP_SIGNAL ? EPERM : (int)-*result;
    return last.kind != CT_STOP_SIGNAL && *result < (uintptr_t)-HIGHEST_ERROR;
}
