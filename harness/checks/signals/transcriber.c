/* A report is what the thread that faulted writes to stdout, stderr and files. If it leaves that to
 * another thread or process, it is whatever reaches stdout and stderr. */
#include "checks/signals/hostile.h"

#include "arch/waiting_calls.h"
#include "base/memory.h"
#include "inspect/task.h"
#include "inspect/waits.h"
#include "observe/tracer/control.h"

#include <stdio.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/uio.h>

/* Any other pipe or socket only wakes a helper. */
static bool is_report_write(const ct_stop *stop) {
    const ct_syscall *call = &stop->call;
    int descriptor = (int)call->arguments[0];
    pid_t thread = stop->thread->id;
    if (call->number != SYS_write && call->number != SYS_writev && call->number != SYS_pwrite64)
        return false;
    if (descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO)
        return true;
    char path[64];
    struct stat status;
    (void)snprintf(path, sizeof path, "/proc/%d/fd/%d", thread, descriptor);
    return stat(path, &status) == 0 &&
           (S_ISREG(status.st_mode) ||
            ct_capture_carries(&stop->session->capture, thread, descriptor));
}

static void copy_bytes(ct_transcript *transcript, pid_t thread, uintptr_t address, size_t size) {
    char bytes[CT_TRANSCRIPT_TAIL];
    size_t kept = MIN(size, sizeof bytes);
    ct_transcript_add(transcript, bytes,
                      ct_memory_read(thread, address + size - kept, bytes, kept));
}

static void copy_written(ct_transcript *transcript, const ct_stop *stop) {
    pid_t thread = stop->thread->id;
    uintptr_t source = stop->call.arguments[1];
    size_t left = (size_t)MAX(0, (intptr_t)ct_registers_result(&stop->registers));
    if (stop->call.number != SYS_writev) {
        copy_bytes(transcript, thread, source, left);
        return;
    }
    for (struct iovec piece; left && ct_memory_read(thread, source, &piece, sizeof piece);
         source += sizeof piece) {
        copy_bytes(transcript, thread, (uintptr_t)piece.iov_base, MIN(left, piece.iov_len));
        left -= MIN(left, piece.iov_len);
    }
}

static void count_call(ct_scribe *scribe, const ct_stop *stop) {
    ct_transcript *transcript = scribe->transcript;
    long number = stop->call.number;
    scribe->is_ending = number == SYS_rt_sigreturn || number == SYS_exit_group ||
                        number == SYS_rt_tgsigqueueinfo || !stop->thread->handlers.count;
    scribe->is_write = is_report_write(stop);
    transcript->calls += !scribe->is_ending;
    transcript->writes += scribe->is_write;
    if (!transcript->first_wait && (ct_call_may_wake(&stop->call) || ct_waiting_call_find(number)))
        transcript->first_wait = transcript->calls;
}

static void on_stop(const ct_subscriber *self, ct_stop *stop) {
    ct_scribe *scribe = self->context;
    bool is_first = stop->thread->id == scribe->thread;
    if (is_first && stop->kind == CT_STOP_SYSCALL_ENTRY)
        count_call(scribe, stop);
    else if (stop->kind == CT_STOP_SYSCALL_EXIT && stop->call.number >= 0 &&
             (is_first ? scribe->is_write
                       : stop->thread->id == scribe->co_writer && is_report_write(stop)))
        copy_written(scribe->transcript, stop);
}

static void on_event(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    ct_scribe *scribe = self->context;
    ct_observation *seen = stop->session->seen;
    if (scribe->thread || event->kind != CT_EVENT_FAULT || !event->fault->story->is_provoked)
        return;
    ct_capture_drain(&stop->session->capture, seen);
    scribe->thread = event->thread;
    scribe->out_size = seen->out.text.size;
    scribe->err_size = seen->err.text.size;
}

static bool wants_syscalls(const ct_subscriber *self, const ct_session *session,
                           const ct_thread *thread) {
    (void)session;
    return thread->id == ((const ct_scribe *)self->context)->thread;
}

static void on_start(const ct_subscriber *self, ct_session *session) {
    ct_scribe *scribe = self->context;
    (void)session;
    *scribe = (ct_scribe){.transcript = memset(scribe->transcript, 0, sizeof(ct_transcript))};
}

static void add_stream(const ct_scribe *scribe, const ct_output *stream, size_t start) {
    ct_transcript *transcript = scribe->transcript;
    if (!scribe->thread || stream->text.size <= start)
        return;
    transcript->uses_streams = true;
    if (!transcript->writes)
        ct_transcript_add(transcript, stream->text.data + start, stream->text.size - start);
}

static void on_close(const ct_subscriber *self, ct_session *session) {
    const ct_scribe *scribe = self->context;
    ct_observation *seen = session->seen;
    ct_capture_drain(&session->capture, seen);
    add_stream(scribe, &seen->out, scribe->out_size);
    add_stream(scribe, &seen->err, scribe->err_size);
    if (!scribe->transcript->end.how)
        scribe->transcript->end = seen->end;
}

ct_subscriber ct_transcriber(ct_scribe *scribe) {
    return (ct_subscriber){.context = scribe,
                           .on_start = on_start,
                           .on_stop = on_stop,
                           .on_event = on_event,
                           .wants_syscalls = wants_syscalls,
                           .on_close = on_close};
}
