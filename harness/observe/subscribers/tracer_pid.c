/* Code finds a debugger by reading the tracer's id in /proc/self/status, and then traps where it
 * would have gone on. Whenever system calls are followed, that id is made 0 in what is read. They
 * are followed for this where some module of the process holds the field's name. */
#include "observe/subscribers/subscribers.h"

#include "base/memory.h"
#include "inspect/module_search.h"
#include "inspect/task.h"
#include "observe/tracer/control.h"

#include <stdio.h>
#include <sys/param.h>
#include <sys/syscall.h>

/* A program has loaded its libraries after so many system-call stops. */
enum { STARTUP_STOPS = 1000, STATUS_HEAD = 1024 };

typedef struct {
    bool is_wanted;
    bool has_searched_at_a_handler;
} hider;

/* In two parts, or crashtest's own code would hold it. */
static const char *volatile const name_parts[] = {"Tracer", "Pid"};

bool ct_is_debugged(pid_t thread) {
    char field[16];
    (void)snprintf(field, sizeof field, "%s%s", name_parts[0], name_parts[1]);
    ct_task tracer = ct_task_read((pid_t)ct_task_status(thread, field, 10));
    return strstr(tracer.name, "gdb") || strstr(tracer.name, "lldb") || !strcmp(tracer.name, "rr");
}

/* A compiler may put the first eight bytes of a string into an instruction. */
static void search_modules(hider *state, ct_session *session, pid_t thread) {
    char start[9];
    (void)snprintf(start, sizeof start, "%s%.2s", name_parts[0], name_parts[1]);
    int64_t began = ct_now();
    state->is_wanted = state->is_wanted || ct_modules_hold(thread, start);
    session->seen->startup_mattered |= state->is_wanted;
    ct_session_excuse(session, began);
}

/* The text keeps its length, by spaces at the end of the line before. */
static void blank_id(const ct_stop *stop) {
    char head[STATUS_HEAD];
    char ours[32];
    char none[32];
    intptr_t got = (intptr_t)ct_registers_result(&stop->registers);
    uintptr_t buffer = stop->call.arguments[1];
    size_t size =
        ct_memory_read(stop->thread->id, buffer, head, (size_t)MIN(MAX(got, 0), STATUS_HEAD));
    int length =
        snprintf(ours, sizeof ours, "\n%s%s:\t%d\n", name_parts[0], name_parts[1], gettid());
    int shorter = snprintf(none, sizeof none, "\n%s%s:\t0\n", name_parts[0], name_parts[1]);
    char *line = memmem(head, size, ours, (size_t)length);
    if (!line)
        return;
    stop->session->seen->startup_mattered = true;
    memcpy((char *)memset(line, ' ', (size_t)length) + length - shorter, none, (size_t)shorter);
    ct_ptrace_write(stop->thread->id, buffer + (size_t)(line - head), line, (size_t)length);
}

static void on_start(const ct_subscriber *self, ct_session *session) {
    static size_t modules_searched;
    static hider host;
    if (session->plan->whole_tree)
        return;
    if (modules_searched != session->shared_modules) {
        search_modules(&host, session, gettid());
        modules_searched = session->shared_modules;
    }
    *(hider *)self->state = host;
}

static void on_stop(const ct_subscriber *self, ct_stop *stop) {
    unsigned *startup_stops = ct_thread_state_of(self, stop->thread);
    if (stop->kind == CT_STOP_EXEC)
        *startup_stops = stop->session->plan->ignores_startup ? 0 : STARTUP_STOPS;
    else if (*startup_stops && --*startup_stops == 0)
        search_modules(self->state, stop->session, stop->thread->id);
    if (stop->kind == CT_STOP_SYSCALL_EXIT &&
        (stop->call.number == SYS_read || stop->call.number == SYS_pread64))
        blank_id(stop);
}

/* The handler may be in a library that was loaded since. */
static void on_event(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    hider *state = self->state;
    if (event->kind != CT_EVENT_HANDLER || !event->at.map || state->has_searched_at_a_handler)
        return;
    state->has_searched_at_a_handler = true;
    search_modules(state, stop->session, stop->thread->id);
}

static bool wants_syscalls(const ct_subscriber *self, const ct_session *session,
                           const ct_thread *thread) {
    (void)session;
    return ((const hider *)self->state)->is_wanted ||
           *(const unsigned *)ct_thread_state_of(self, thread);
}

ct_subscriber ct_tracer_pid_hider(void) {
    return (ct_subscriber){.state_size = sizeof(hider),
                           .thread_state_size = sizeof(unsigned),
                           .on_start = on_start,
                           .on_stop = on_stop,
                           .on_event = on_event,
                           .wants_syscalls = wants_syscalls};
}
