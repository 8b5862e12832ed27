#include "run/steering.h"

#include "base/memory.h"
#include "inspect/address_map.h"
#include "inspect/task.h"
#include "observe/tracer/control.h"
#include "observe/tracer/detour.h"
#include "run/subject.h"

#include <errno.h>
#include <sys/param.h>

#define LONGEST_CALL (10 * CT_SECOND)

enum { MOST_NAMES = CT_STUB_ARGUMENTS + 1 };

typedef struct {
    pid_t thread;
    uintptr_t addresses[MOST_NAMES];
    bool is_replaced[MOST_NAMES];
} definitions;

static bool is_in_libc(pid_t thread, uintptr_t address) {
    ct_text map = {0};
    ct_address_map_read(&map, thread);
    bool is_in = ct_address_map_is_libc(&map, address);
    ct_text_free(&map);
    return is_in;
}

/* Of two, the C library's is the one that the other was made to replace. */
static void note_definition(void *context, size_t name, uintptr_t address) {
    definitions *found = context;
    uintptr_t *known = &found->addresses[name];
    found->is_replaced[name] |= *known && *known != address;
    if (!*known || (*known != address && is_in_libc(found->thread, *known)))
        *known = address;
}

static definitions search(const ct_subject_type *type, ct_stop *stop, const char *const *names,
                          size_t count) {
    definitions found = {.thread = stop->thread->id};
    type->resolve(stop, (ct_function_search){names, count, note_definition, &found, true});
    return found;
}

bool ct_subject_find(const ct_subject_type *type, ct_stop *stop, const char *const *names,
                     uintptr_t *addresses) {
    const char *wanted[MOST_NAMES];
    size_t count = 0;
    for (; names[count]; count++)
        wanted[count] = names[count];
    wanted[count] = "__libc_malloc";
    const definitions found = search(type, stop, wanted, count + 1);
    if (count && found.addresses[0] && strcmp(wanted[0], "malloc") == 0 &&
        (found.is_replaced[0] || found.addresses[0] != found.addresses[count]))
        return ct_session_give_up(stop->session, "the subject's allocator is not glibc's");
    for (size_t i = 0; i < count; i++)
        if (!(addresses[i] = found.addresses[i]))
            return ct_session_give_up(stop->session,
                                      "the subject has no %s to call: it is linked statically, or "
                                      "has no C library",
                                      names[i]);
    return true;
}

uintptr_t ct_subject_lookup(const ct_subject_type *type, ct_stop *stop, const char *name) {
    return search(type, stop, &name, 1).addresses[0];
}

static int64_t time_limit(const ct_stop *stop) {
    return ct_now() + MIN(LONGEST_CALL, stop->session->plan->timeout_ms * CT_MILLISECOND);
}

bool ct_subject_lacks_sanitizer(const ct_subject_type *type, ct_stop *stop, const char *function) {
    return !ct_subject_lookup(type, stop, function) ||
           ct_session_give_up(stop->session, CT_WRAPPED_HANDLERS);
}

bool ct_subject_has_bare_signals(const ct_subject_type *type, ct_stop *stop) {
    const definitions found = search(type, stop, (const char *[]){"__tsan_init", "__msan_init"}, 2);
    return !(found.addresses[0] || found.addresses[1]) ||
           ct_session_give_up(stop->session, CT_WRAPPED_HANDLERS);
}

bool ct_subject_call(ct_stop *stop, uintptr_t function, uint64_t argument, uintptr_t *result) {
    return ct_call_function(stop, function, 0, (const uint64_t[6]){argument}, time_limit(stop),
                            result ?: &(uintptr_t){0}) ||
           ct_session_give_up(stop->session,
                              "the thread cannot call the C library from where it is (%s): choose "
                              "another with --thread or --ready",
                              strerror(errno));
}

bool ct_subject_create_thread(ct_stop *stop, uintptr_t create, int signo, uintptr_t *handle,
                              ct_stop *started) {
    if (ct_start_thread(stop, create, (uint64_t)signo, time_limit(stop), handle, started))
        return true;
    /* A shortage says nothing about the subject. */
    stop->session->mailbox->note.error = errno;
    return ct_session_give_up(stop->session, "cannot start a thread: %s", strerror(errno));
}

ct_thread *ct_subject_make_thread(const ct_subject_type *type, ct_stop *stop, uintptr_t create,
                                  const char *stub, int signo, uintptr_t *handle) {
    ct_stop started;
    if (!ct_subject_create_thread(stop, create, signo, handle, &started))
        return NULL;
    if (type->prepare_thread &&
        !ct_subject_call(&started, (uintptr_t)type->prepare_thread, 0, NULL))
        return NULL;
    ct_stop_set_pc(&started, type->locate(stop, stub));
    started.thread->runs_crasher = true;
    return started.thread;
}

bool ct_subject_start_thread(const ct_subject_type *type, ct_stop *stop, uintptr_t create,
                             const char *stub, int signo, uintptr_t *handle) {
    ct_thread *thread = ct_subject_make_thread(type, stop, create, stub, signo, handle);
    if (thread)
        ct_thread_resume(stop->session, thread);
    return thread != NULL;
}

bool ct_subject_find_hook(const ct_trial *trial, ct_stop *stop, ct_hook hook, uintptr_t *address) {
    *address = 0;
    return !ct_subject_has_hook(trial->subject, hook) ||
           (*address = trial->type->find_hook(trial->subject, stop, hook));
}

bool ct_subject_init_thread(ct_stop *stop, uintptr_t hook) {
    return !hook || ct_stop_check(stop,
                                  ct_call_function(stop, hook, 0, (const uint64_t[6]){0},
                                                   time_limit(stop), &(uintptr_t){0}),
                                  "the function of --thread-init did not return");
}

bool ct_subject_ask(ct_stop *stop, ct_syscall call, size_t index, void *answer, size_t size) {
    call.arguments[index] = ct_registers_free_stack(&stop->registers) - size;
    return ct_stop_check(stop,
                         ct_call_kernel(stop, call, &(uintptr_t){0}) &&
                             ct_memory_read(stop->thread->id, call.arguments[index], answer, size),
                         "cannot ask the kernel about the subject");
}

bool ct_subject_action(ct_stop *stop, int signo, ct_action *action) {
    const ct_syscall get = {SYS_rt_sigaction, {(uint64_t)signo, 0, 0, sizeof action->mask}};
    return ct_subject_ask(stop, get, 2, action, sizeof *action);
}

/* A forked child inherits the command's own handler of SIGXFSZ. */
uint64_t ct_subject_async_signals(ct_stop *stop) {
    return ct_task_status(stop->thread->id, "SigCgt", 16) & ct_async_signal_mask() &
           ~ct_signal_bit(SIGXFSZ);
}

void ct_subject_dismiss(ct_session *session) {
    session->mailbox->ready = CT_MARK_SET;
    ct_session_catch_up(session);
    ct_session_end(session, (ct_end){CT_END_FINISHED, 0});
}

ct_trial ct_trial_steered(ct_trial trial, ct_crasher *crasher) {
    *crasher = (ct_crasher){crasher->name, .signo = crasher->signo, .code = crasher->code,
                            .pc = CT_PC_IN_LIBC, .stub = ct_stub_calls};
    trial.crasher = crasher;
    trial.plan.stop_at_ready = true;
    return trial;
}

void ct_subject_send(ct_stop *stop, uintptr_t first, uint64_t argument, uintptr_t then,
                     uint64_t its_argument) {
    const uintptr_t arguments[] = {first, argument, then, its_argument};
    memcpy(stop->session->mailbox->note.arguments, arguments, sizeof arguments);
}
