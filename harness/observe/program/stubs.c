#include "observe/program/stubs.h"

#include "arch/planted.h"
#include "base/memory.h"
#include "inspect/signals.h"
#include "inspect/task.h"
#include "observation/action.h"
#include "observe/tracer/control.h"
#include "observe/tracer/detour.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>

/* The first page holds the stubs, the planted code, and last the action to plant. The second has
 * the stubs again, with their return. */
enum { PAGE = 4096 };

static uintptr_t planted_at(uintptr_t page, uintptr_t original) {
    return page + (size_t)(ct_stubs_end - ct_stubs_start) + original - (uintptr_t)ct_planted_start;
}

void ct_disclose(ct_stop *stop, const char *format, ...) {
    ct_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    ct_text_vadd(&text, format, arguments);
    va_end(arguments);
    const char *kept = ct_observation_keep(stop->session->seen, ct_text_string(&text), text.size);
    ct_text_free(&text);
    ct_session_record(stop->session, NULL,
                      (ct_event){CT_EVENT_CHANGE, .process = stop->thread->process,
                                 .thread = stop->thread->id, .text = kept});
}

uintptr_t ct_stubs_map(ct_stop *stop) {
    const ct_syscall map = {
        SYS_mmap,
        {0, 2 * (size_t)PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, (uint64_t)-1, 0}};
    pid_t thread = stop->thread->id;
    uintptr_t page = 0;
    bool is_mapped =
        ct_call_kernel(stop, map, &page) &&
        ct_ptrace_write(thread, page, ct_stubs_start, (size_t)(ct_stubs_end - ct_stubs_start)) &&
        ct_ptrace_write(thread, page + PAGE, ct_stubs_start,
                        (size_t)(ct_stubs_after_return - ct_stubs_start)) &&
        ct_ptrace_write(thread, planted_at(page, (uintptr_t)ct_planted_start), ct_planted_start,
                        (size_t)(ct_planted_end - ct_planted_start));
    if (!is_mapped && !page && errno == EACCES)
        ct_session_fail(stop->session, "the fault never went in: " CT_CANNOT_READ, 0);
    return ct_stop_check(stop, is_mapped, "cannot map the crasher's code in the program") ? page
                                                                                          : 0;
}

uintptr_t ct_stubs_locate(const ct_stop *stop, const char *stub) {
    return stop->session->seen->stubs + PAGE + (uintptr_t)(stub - ct_stubs_start);
}

void ct_stubs_plant(ct_stop *stop, int signo, const struct sigaction *previous) {
    uintptr_t page = ct_stubs_map(stop);
    if (!page)
        return;
    ct_action action = {(uintptr_t)previous->sa_handler,
                        (unsigned)previous->sa_flags | CT_SA_RESTORER,
                        planted_at(page, (uintptr_t)ct_planted_restorer), 0};
    memcpy(&action.mask, &previous->sa_mask, sizeof action.mask);
    bool is_function = previous->sa_sigaction == ct_planted_handler;
    if (is_function)
        action.handler = planted_at(page, (uintptr_t)ct_planted_handler);
    const ct_syscall set = {SYS_rt_sigaction,
                            {(uint64_t)signo, page + PAGE - sizeof action, 0, sizeof action.mask}};
    bool is_planted = ct_ptrace_write(stop->thread->id, set.arguments[1], &action, sizeof action) &&
                      ct_call_kernel(stop, set, &(uintptr_t){0});
    if (ct_stop_check(stop, is_planted, "cannot plant an action in the program"))
        ct_disclose(stop, "set the action of %s to %s before %s began", ct_signal_name(signo).text,
                    is_function                       ? "a handler of crashtest's"
                    : previous->sa_handler == SIG_IGN ? "SIG_IGN"
                                                      : "SIG_DFL",
                    ct_task_read(stop->thread->id).name);
}

bool ct_has_own_handler(ct_stop *stop, int signo) {
    pid_t thread = stop->thread->id;
    if (!signo)
        return ct_task_status(thread, "SigCgt", 16) & ~CT_SIGNALS_OF_LIBC;
    uintptr_t scratch = ct_registers_free_stack(&stop->registers) - sizeof(ct_action);
    const ct_syscall get = {SYS_rt_sigaction, {(uint64_t)signo, 0, scratch, sizeof(uint64_t)}};
    if (!ct_call_kernel(stop, get, &(uintptr_t){0}))
        return ct_task_has_signal(thread, "SigCgt", signo);
    uintptr_t handler = ct_memory_word(thread, scratch);
    const uintptr_t planted = (uintptr_t)ct_planted_handler;
    uintptr_t ours[2];
    memcpy(ours, (const void *)planted, sizeof ours);
    return handler > (uintptr_t)SIG_IGN &&
           (ct_memory_word(thread, handler) != ours[0] ||
            ct_memory_word(thread, handler + sizeof *ours) != ours[1]);
}

void ct_limit_stack(ct_stop *stop) {
    enum { USUAL_STACK = 8 * 1024 * 1024 };
    struct rlimit stack;
    pid_t process = stop->thread->process;
    if (prlimit(process, RLIMIT_STACK, NULL, &stack) != 0 || stack.rlim_cur != RLIM_INFINITY)
        return;
    stack.rlim_cur = USUAL_STACK;
    if (prlimit(process, RLIMIT_STACK, &stack, NULL) == 0)
        ct_disclose(stop, "limited the stack to 8 MiB, so that it can overflow");
}
