#include "observe/inject.h"

#include "inspect/memory.h"
#include "inspect/signals.h"
#include "observe/planted.h"
#include "observe/remote.h"
#include "observe/task.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>

/* The page holds the stubs, the planted code, and last the action to plant. */
enum { PAGE = 4096, USUAL_STACK = 8 * 1024 * 1024, KERNEL_SA_RESTORER = 0x04000000 };

typedef struct {
    uintptr_t handler;
    uintptr_t flags;
    uintptr_t restorer;
    uint64_t mask;
} kernel_action;

static size_t stubs_size(void) {
    return (size_t)(ct_stubs_end - ct_stubs_start);
}

static uintptr_t planted_at(uintptr_t page, uintptr_t original) {
    return page + stubs_size() + (original - (uintptr_t)ct_planted_start);
}

void ct_inject_disclose(ct_stop *stop, const char *format, ...) {
    ct_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    ct_text_vadd(&text, format, arguments);
    va_end(arguments);
    ct_event event = {.kind = CT_EVENT_CHANGE, .process = stop->process, .thread = stop->thread};
    event.text = ct_observation_keep(stop->session->seen, ct_text_string(&text), text.size);
    ct_text_free(&text);
    ct_session_record(stop, &event);
}

/* A program that dies under our hands is reported by its end, and not as our failure. */
static bool check(ct_stop *stop, bool done, const char *what) {
    if (!done && errno != ESRCH)
        ct_session_fail(stop->session, what, errno);
    return done;
}

/* Returns its address, or 0. */
static uintptr_t map_stubs(ct_stop *stop) {
    const uintptr_t arguments[] = {
        0, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, (uintptr_t)-1, 0};
    uintptr_t page = 0;
    bool mapped = ct_remote_syscall(stop, SYS_mmap, arguments, &page) &&
                  ct_tracee_write(stop->thread, page, ct_stubs_start, stubs_size()) &&
                  ct_tracee_write(stop->thread, page + stubs_size(), ct_planted_start,
                                  (size_t)(ct_planted_end - ct_planted_start));
    return check(stop, mapped, "cannot map the crasher's code in the program") ? page : 0;
}

void ct_inject_previous_action(ct_stop *stop) {
    const ct_injection *injection = stop->session->plan->injection;
    const struct sigaction *previous = injection->previous;
    uintptr_t page = map_stubs(stop);
    if (!page)
        return;
    kernel_action action = {(uintptr_t)previous->sa_handler,
                            (unsigned)previous->sa_flags | KERNEL_SA_RESTORER,
                            planted_at(page, (uintptr_t)ct_planted_restorer), 0};
    memcpy(&action.mask, &previous->sa_mask, sizeof action.mask);
    bool is_function = previous->sa_sigaction == ct_planted_handler;
    if (is_function)
        action.handler = planted_at(page, (uintptr_t)ct_planted_handler);
    const uintptr_t arguments[6] = {(uintptr_t)injection->crasher->signo,
                                    page + PAGE - sizeof action, 0, sizeof action.mask};
    uintptr_t result = 0;
    bool planted = ct_tracee_write(stop->thread, arguments[1], &action, sizeof action) &&
                   ct_remote_syscall(stop, SYS_rt_sigaction, arguments, &result);
    if (check(stop, planted, "cannot plant an action in the program"))
        ct_inject_disclose(stop, "set the action of %s to %s before %s began",
                           ct_signal_name(injection->crasher->signo).text,
                           is_function                       ? "a handler of crashtest's"
                           : previous->sa_handler == SIG_IGN ? "SIG_IGN"
                                                             : "SIG_DFL",
                           ct_task_read(stop->thread).name);
}

static void limit_stack(ct_stop *stop) {
    struct rlimit stack;
    if (prlimit(stop->process, RLIMIT_STACK, NULL, &stack) != 0 || stack.rlim_cur != RLIM_INFINITY)
        return;
    stack.rlim_cur = USUAL_STACK;
    if (prlimit(stop->process, RLIMIT_STACK, &stack, NULL) == 0)
        ct_inject_disclose(stop, "limited the stack to 8 MiB, so that it can overflow");
}

/* The stub is entered as if called from address 0, below the red zone, where unwinders stop. */
static void enter_stub(ct_stop *stop) {
    const ct_session *session = stop->session;
    const ct_crasher *crasher = session->plan->injection->crasher;
    ct_registers registers = session->program.registers;
    ct_registers_begin_call(&registers,
                            session->seen->stubs + (uintptr_t)(crasher->stub - ct_stubs_start),
                            ct_registers_free_stack(&registers));
    ct_registers_set_argument(&registers, (uintptr_t)crasher->signo);
    const uintptr_t no_caller = 0;
    ct_tracee_write(stop->thread, ct_registers_sp(&registers), &no_caller, sizeof no_caller);
    ct_stop_set_registers(stop, &registers);
}

static bool has_own_handler(ct_stop *stop, int signo) {
    uintptr_t scratch = ct_registers_free_stack(&stop->registers) - sizeof(kernel_action);
    const uintptr_t arguments[6] = {(uintptr_t)signo, 0, scratch, sizeof(uint64_t)};
    uintptr_t result = 0;
    if (!ct_remote_syscall(stop, SYS_rt_sigaction, arguments, &result))
        return ct_tracee_action(stop->thread, signo) == CT_ACTION_HANDLER;
    uintptr_t handler = ct_memory_word(stop->thread, scratch);
    const uintptr_t planted = (uintptr_t)ct_planted_handler;
    uintptr_t planted_code = 0;
    memcpy(&planted_code, (const void *)planted, sizeof planted_code);
    return handler > (uintptr_t)SIG_IGN && ct_memory_word(stop->thread, handler) != planted_code;
}

void ct_inject(ct_stop *stop, ct_thread *victim) {
    ct_session *session = stop->session;
    ct_program *program = &session->program;
    const ct_injection *injection = session->plan->injection;
    program->stage = CT_AWAITING_FAULT;
    program->repeats_left = injection->repeats;
    program->registers = stop->registers;
    ct_tracee_get_vectors(victim->id, &program->vectors);
    ct_tracee_get_mask(victim->id, &program->mask);
    session->mailbox->facts.has_handler = has_own_handler(stop, injection->crasher->signo);
    session->seen->stubs = map_stubs(stop);
    if (!session->seen->stubs)
        return;
    ct_inject_disclose(stop, "mapped a page of code at 0x%lx, and sent thread %d (%s) into its %s",
                       session->seen->stubs, victim->id, ct_task_read(victim->id).name,
                       injection->crasher->name);
    uint64_t signal = ct_signal_bit(injection->crasher->signo);
    if ((program->mask & signal) && ct_tracee_set_mask(victim->id, program->mask & ~signal))
        ct_inject_disclose(stop, "unblocked %s on that thread",
                           ct_signal_name(injection->crasher->signo).text);
    if (injection->crasher->address == CT_ADDRESS_NEAR_SP)
        limit_stack(stop);
    if (injection->crasher->signo == SIGSYS && injection->crasher->code > 0)
        ct_inject_disclose(stop, "had that thread set no_new_privs and add a seccomp filter");
    victim->is_in_stub = true;
    enter_stub(stop);
}

static void become_ready(ct_stop *stop) {
    ct_session *session = stop->session;
    session->program.stage = CT_FAULT_IS_IN;
    session->seen->note.target = ct_registers_argument(&stop->registers, 0);
    session->mailbox->note.target = session->seen->note.target;
    session->mailbox->ready = CT_MARK_SET;
    ct_session_catch_up(session, NULL);
    ct_session_set_timeout(session, session->plan->timeout_ms);
}

static bool is_in_stubs(const ct_stop *stop, uintptr_t address) {
    return address - stop->session->seen->stubs < stubs_size();
}

void ct_inject_on_signal(ct_stop *stop, const siginfo_t *info) {
    const ct_program *program = &stop->session->program;
    if (program->stage != CT_AWAITING_FAULT || stop->thread != program->victim ||
        !ct_is_fault_signal(info->si_signo))
        return;
    if (is_in_stubs(stop, ct_registers_pc(&stop->registers)) ||
        ((uintptr_t)info->si_addr == ct_registers_pc(&stop->registers) &&
         is_in_stubs(stop, ct_registers_return_address(&stop->registers, stop->thread))))
        become_ready(stop);
}

static void put_back(ct_stop *stop, ct_thread *victim) {
    ct_program *program = &stop->session->program;
    ct_registers_restart_if_interrupted(&program->registers);
    ct_stop_set_registers(stop, &program->registers);
    ct_tracee_set_vectors(victim->id, &program->vectors);
    ct_tracee_set_mask(victim->id, program->mask);
    victim->is_in_stub = false;
    program->stage = CT_VICTIM_IS_BACK;
    ct_inject_disclose(stop, "put that thread back where it was, since the program survived");
}

void ct_inject_on_stub_done(ct_stop *stop, ct_thread *thread) {
    ct_session *session = stop->session;
    ct_program *program = &session->program;
    if (thread->id != program->victim || !thread->is_in_stub)
        return;
    if (program->stage == CT_AWAITING_FAULT) {
        ct_session_fail(session,
                        "the fault never went in: the program may not make the system "
                        "calls that it needs, or this machine does not raise it",
                        0);
        return;
    }
    session->mailbox->facts.survived++;
    if (program->repeats_left > 0) {
        program->repeats_left--;
        enter_stub(stop);
    } else if (session->plan->injection->goes_on) {
        put_back(stop, thread);
    } else {
        ct_session_end(session, (ct_end){CT_END_RETURNED, 0});
    }
}
