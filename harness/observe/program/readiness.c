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
/* A filter in a pipeline may keep the marker in its buffer. */
#define LONGEST_TRANSIT (2 * CT_SECOND)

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

static ino_t own_pipe(const ct_session *session, int stream) {
    return ct_task_pipe(gettid(), session->capture.write_ends[stream]);
}

static ino_t marker_pipe(const ct_ready_watch *watch, const ct_session *session) {
    return own_pipe(session,
                    watch->wanted->kind == CT_READY_STDOUT ? CT_CAPTURE_OUT : CT_CAPTURE_ERR);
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

static bool has_put_marker_upstream(const ct_ready_watch *watch, const ct_stop *stop) {
    CT_EACH (heard, &watch->writers.pipes)
        if (heard->writer == stop->thread->id &&
            heard->pipe != own_pipe(stop->session, CT_CAPTURE_OUT) &&
            heard->pipe != own_pipe(stop->session, CT_CAPTURE_ERR))
            return true;
    return false;
}

static void search_output(ct_ready_watch *watch, ct_session *session) {
    const pid_t known[] = {0, session->child, watch->first_created};
    pid_t speaker = known[watch->wanted->speaker];
    if ((!speaker && !watch->last_writer && !watch->writers.is_unreadable) ||
        !has_printed_marker(watch, session))
        return;
    if (!speaker)
        speaker =
            ct_marker_writer_find(&watch->writers, &session->threads, marker_pipe(watch, session));
    for (ct_speaker each = CT_SPEAKER_CHILD; each <= CT_SPEAKER_FIRST_CREATED; each++)
        session->seen->speaker = speaker == known[each] ? each : session->seen->speaker;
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
    if (watch->is_exact && !watch->held_until && !watch->ready_process &&
        stop->kind == CT_STOP_SYSCALL_EXIT && has_put_marker_upstream(watch, stop)) {
        stop->thread->is_held = true;
        watch->held_writer = thread;
        watch->held_until = ct_now() + LONGEST_TRANSIT;
    }
}

typedef struct {
    const ct_subscriber *owner;
    const ct_stop *stop;
    bool has_found;
} errand;

static void set_breakpoint(void *context, size_t name, uintptr_t address) {
    errand *self = context;
    const ct_stop *stop = self->stop;
    (void)name;
    self->has_found = true;
    ct_stop_check(stop, ct_breakpoint_set(self->owner, stop->session, stop->thread, address),
                  "cannot set a breakpoint in the program");
}

bool ct_break_at_function(const ct_subscriber *owner, ct_stop *stop, const char *name,
                          uintptr_t module) {
    errand search = {owner, stop, false};
    ct_stop_find_functions(
        stop, module, (ct_function_search){&name, 1, set_breakpoint, &search, .is_plain_c = false});
    return search.has_found;
}

uintptr_t ct_stop_mapped_code(const ct_stop *stop) {
    bool has_mapped = stop->kind == CT_STOP_SYSCALL_EXIT && stop->call.number == SYS_mmap &&
                      (stop->call.arguments[2] & PROT_EXEC);
    return has_mapped ? ct_registers_result(&stop->registers) : 0;
}

void ct_readiness_on_stop(ct_ready_watch *watch, const ct_subscriber *owner, ct_stop *stop,
                          bool has_just_execed) {
    unsigned long created = 0;
    if (stop->kind == CT_STOP_CREATING && stop->thread->id == stop->session->child &&
        !watch->first_created && ct_ptrace_get_message(stop->thread->id, &created))
        watch->first_created = (pid_t)created;
    if (!ct_readiness_wants_syscalls(watch))
        return;
    if (watch->wanted->kind != CT_READY_SYMBOL)
        note_write(watch, stop);
    else if (has_just_execed || ct_stop_mapped_code(stop))
        watch->has_symbol |=
            ct_break_at_function(owner, stop, watch->wanted->text, ct_stop_mapped_code(stop));
}

void ct_readiness_on_breakpoint(ct_ready_watch *watch, ct_stop *stop) {
    become_ready(watch, stop->session, stop->thread->id);
    /* A handler that it is in belongs to the set-up, so what comes next begins a story. */
    if (watch->victim == stop->thread->id)
        stop->thread->handlers.count = 0;
}

void ct_readiness_fail(const ct_ready_watch *watch, ct_session *session, const char *consequence) {
    const ct_readiness *wanted = watch->wanted;
    ct_observation *seen = session->seen;
    ct_text why = {0};
    if (seen->end.how == CT_END_ESCAPED || session->mailbox->escaped)
        return;
    ct_text_add(&why, "%s: ", consequence);
    if (seen->unseen & CT_UNSEEN_MEMORY)
        ct_text_add(&why, CT_CANNOT_READ);
    else if (wanted->kind == CT_READY_SYMBOL && !watch->has_symbol)
        ct_text_add(&why, "no loaded module has a symbol for the function ");
    else
        ct_text_add(&why, "the run %s before it reached %s%s",
                    seen->end.how == CT_END_TIMEOUT ? "timed out" : "ended",
                    ct_ready_kind_name(wanted->kind), wanted->text ? ":" : "");
    if (wanted->text && !(seen->unseen & CT_UNSEEN_MEMORY))
        ct_text_add_printable(&why, wanted->text, strnlen(wanted->text, 100));
    if (seen->end.how == CT_END_TIMEOUT && wanted->text && wanted->kind != CT_READY_SYMBOL)
        ct_text_add(&why, ". That is a pipe, so the marker may have to be flushed");
    ct_observation_fail(seen, ct_text_string(&why), 0);
    ct_text_free(&why);
}

bool ct_readiness_wants_syscalls(const ct_ready_watch *watch) {
    return watch->wanted->kind != CT_READY_QUIET && !watch->wanted->speaker &&
           !watch->ready_process;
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
    if (watch->speaker && !watch->is_exact)
        await_rest(watch, session);
    else if (kind == CT_READY_QUIET && ct_tree_is_quiet(session, &watch->quiet_since))
        become_ready(watch, session, quiet_program(session, watch->signo));
    else if (!watch->speaker && (kind == CT_READY_STDOUT || kind == CT_READY_STDERR))
        search_output(watch, session);
}

void ct_readiness_release(ct_ready_watch *watch, ct_session *session) {
    if (watch->held_writer && (watch->ready_process || ct_now() >= watch->held_until)) {
        ct_thread *writer = ct_threads_find(&session->threads, watch->held_writer);
        watch->held_writer = 0;
        if (writer)
            ct_thread_release(&(ct_stop){.session = session}, writer);
    }
}

void ct_readiness_close(ct_ready_watch *watch) {
    ct_marker_writers_free(&watch->writers);
}
