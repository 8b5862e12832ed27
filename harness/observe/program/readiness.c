#include "observe/program/readiness.h"

#include "inspect/pattern.h"
#include "inspect/signals.h"
#include "inspect/task.h"
#include "observe/places.h"
#include "observe/tracer/breakpoints.h"
#include "observe/tracer/control.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#define QUIET_SPELL (40 * CT_MILLISECOND)
/* A victim gets to leave the call that printed its marker, with the locks that it holds there. It
 * has when it has slept this long, or else run this long. */
#define RESTING_SPELL (8 * CT_MILLISECOND)
#define BUSY_SPELL (100 * CT_MILLISECOND)

static bool has_lasted(int64_t *since, bool holds, int64_t spell) {
    if (!holds || !*since)
        *since = holds ? ct_now() : 0;
    return holds && ct_now() - *since >= spell;
}

bool ct_tree_is_quiet(const ct_session *session, int64_t *quiet_since) {
    bool all_asleep = session->has_execed && !session->untraced;
    CT_EACH_THREAD (thread, &session->threads)
        all_asleep = all_asleep && strchr("SZ", ct_task_read(thread->id).state) != NULL;
    return has_lasted(quiet_since, all_asleep, QUIET_SPELL);
}

static bool is_chosen(const char *choice, const ct_thread *thread, long number) {
    char *end;
    long asked = strtol(choice, &end, 10);
    if (strcasecmp(choice, "main") == 0)
        return thread->id == thread->process;
    if (end != choice && !*end)
        return number == asked;
    /* The kernel keeps only the start of a name. */
    ct_task task = ct_task_read(thread->id);
    return strncmp(task.name, choice, sizeof task.name - 1) == 0;
}

static pid_t choose_victim(const char *choice, ct_session *session, const ct_thread *ready) {
    if (!choice || strcasecmp(choice, "ready") == 0)
        return ready->id;
    ct_text message = {0};
    ct_text_add(&message, "the program has no thread '%.32s'; it has", choice);
    long number = 0;
    pid_t victim = 0;
    CT_EACH_THREAD (thread, &session->threads) {
        if (thread->process != ready->process || victim)
            continue;
        victim = is_chosen(choice, thread, ++number) ? thread->id : 0;
        ct_text_add(&message, "%s %ld (%s)", number > 1 ? "," : "", number,
                    ct_task_read(thread->id).name);
    }
    if (!victim)
        ct_session_fail(session, ct_text_string(&message), 0);
    ct_text_free(&message);
    return victim;
}

static const ct_thread *note_ready(ct_ready_watch *watch, ct_session *session, pid_t id) {
    const ct_thread *ready = ct_threads_find(&session->threads, id);
    if (ready)
        watch->ready_process = ready->process;
    else
        ct_session_fail(session, "the fault never went in: the thread that was ready has ended", 0);
    return ready;
}

static void become_ready(ct_ready_watch *watch, ct_session *session, pid_t id) {
    const ct_thread *ready = note_ready(watch, session, id);
    if (ready)
        watch->victim = choose_victim(watch->wanted->thread, session, ready);
}

/* A main thread may have ended before the others. */
static pid_t oldest_living_thread(const ct_session *session, pid_t process) {
    CT_EACH_THREAD (thread, &session->threads)
        if (thread->process == process && ct_task_read(thread->id).state != 'Z')
            return thread->id;
    return 0;
}

/* A wrapper only waits for its child. Of the other processes, a helper has no fault handler. */
static int likeness_to_the_program(pid_t thread, int signo) {
    long call = ct_task_syscall(thread).number;
    if (call == SYS_wait4 || call == SYS_waitid || call == SYS_rt_sigsuspend)
        return 0;
    uint64_t caught = ct_task_status(thread, "SigCgt", 16);
    return 1 + ((caught & ct_fault_signal_mask()) != 0) + ((caught & ct_signal_bit(signo)) != 0);
}

/* The oldest of the likeliest, or the youngest if all of them wait. */
static pid_t quiet_program(const ct_session *session, int signo) {
    pid_t chosen = 0;
    int best = 0;
    CT_EACH_THREAD (thread, &session->threads) {
        pid_t living =
            thread->id == thread->process ? oldest_living_thread(session, thread->id) : 0;
        int likeness = living ? likeness_to_the_program(living, signo) : 0;
        if (living && (likeness > best || best == 0)) {
            chosen = living;
            best = likeness;
        }
    }
    return chosen;
}

static ino_t marker_pipe(const ct_ready_watch *watch, const ct_session *session) {
    int stream = watch->wanted->kind == CT_READY_STDOUT ? CT_CAPTURE_OUT : CT_CAPTURE_ERR;
    return ct_task_pipe(gettid(), session->capture.write_ends[stream]);
}

/* Looks only at the lines that have grown, so that a talkative program costs no more per line. */
static bool has_printed_marker(ct_ready_watch *watch, ct_session *session) {
    ct_capture_drain(&session->capture, session->seen);
    const ct_output *output =
        watch->wanted->kind == CT_READY_STDOUT ? &session->seen->out : &session->seen->err;
    const ct_text *text = &output->text;
    uint64_t fresh = text->size + output->dropped - watch->output_searched;
    watch->output_searched += fresh;
    size_t start = fresh < text->size ? text->size - fresh : 0;
    for (size_t back = 0;
         start > 0 && text->data[start - 1] != '\n' && back < CT_LONGEST_MARKER_LINE; back++)
        start--;
    return fresh && ct_pattern_search(watch->wanted->text, text->data + start,
                                      text->size - start) == CT_MATCH;
}

static void search_output(ct_ready_watch *watch, ct_session *session) {
    if ((!watch->last_writer && !watch->writers.is_unreadable) ||
        !has_printed_marker(watch, session))
        return;
    pid_t speaker =
        ct_marker_writer_find(&watch->writers, &session->threads, marker_pipe(watch, session));
    if (!speaker) {
        ct_session_fail(session, "the fault never went in: " CT_CANNOT_READ, 0);
    } else if (note_ready(watch, session, speaker)) {
        watch->speaker = speaker;
        watch->speakers_cpu_time = ct_task_read(speaker).cpu_time;
    }
}

static void note_write(ct_ready_watch *watch, ct_stop *stop) {
    pid_t thread = stop->thread->id;
    ino_t pipe =
        stop->kind == CT_STOP_SYSCALL_ENTRY
            ? ct_marker_writer_hear(&watch->writers, thread, &stop->call, watch->wanted->text)
            : 0;
    if (pipe && pipe == marker_pipe(watch, stop->session))
        watch->last_writer = thread;
    else if (stop->kind == CT_STOP_SYSCALL_EXIT && thread == watch->last_writer)
        search_output(watch, stop->session);
}

typedef struct {
    ct_ready_watch *watch;
    const ct_subscriber *owner;
    const ct_stop *stop;
} errand;

static void set_breakpoint(void *context, size_t name, uintptr_t address) {
    const errand *self = context;
    const ct_stop *stop = self->stop;
    (void)name;
    self->watch->has_symbol = true;
    ct_stop_check(stop, ct_breakpoint_set(self->owner, stop->session, stop->thread, address),
                  "cannot set a breakpoint in the program");
}

void ct_readiness_on_stop(ct_ready_watch *watch, const ct_subscriber *owner, ct_stop *stop,
                          bool has_just_execed) {
    bool has_mapped_code = stop->kind == CT_STOP_SYSCALL_EXIT && stop->call.number == SYS_mmap &&
                           (stop->call.arguments[2] & PROT_EXEC);
    if (!ct_readiness_wants_syscalls(watch))
        return;
    if (watch->wanted->kind != CT_READY_SYMBOL)
        note_write(watch, stop);
    else if (has_just_execed || has_mapped_code)
        ct_stop_find_functions(stop, has_just_execed ? 0 : ct_registers_result(&stop->registers),
                               (ct_function_search){&watch->wanted->text, 1, set_breakpoint,
                                                    &(errand){watch, owner, stop},
                                                    .is_plain_c = false});
}

void ct_readiness_on_breakpoint(ct_ready_watch *watch, ct_stop *stop) {
    become_ready(watch, stop->session, stop->thread->id);
}

bool ct_readiness_wants_syscalls(const ct_ready_watch *watch) {
    return watch->wanted->kind != CT_READY_QUIET && !watch->ready_process;
}

static void await_rest(ct_ready_watch *watch, ct_session *session) {
    ct_task task = ct_task_read(watch->speaker);
    bool is_gone = !ct_threads_find(&session->threads, watch->speaker);
    /* With --thread, the one that printed the marker may well end. */
    pid_t ready = is_gone && watch->wanted->thread ? watch->ready_process : watch->speaker;
    if (is_gone || has_lasted(&watch->quiet_since, task.state == 'S', RESTING_SPELL) ||
        task.cpu_time - watch->speakers_cpu_time >= BUSY_SPELL)
        become_ready(watch, session, ready);
}

void ct_readiness_on_tick(ct_ready_watch *watch, ct_session *session) {
    ct_ready_kind kind = watch->wanted->kind;
    if (watch->speaker)
        await_rest(watch, session);
    else if (kind == CT_READY_QUIET && ct_tree_is_quiet(session, &watch->quiet_since))
        become_ready(watch, session, quiet_program(session, watch->signo));
    else if (kind == CT_READY_STDOUT || kind == CT_READY_STDERR)
        search_output(watch, session);
}
