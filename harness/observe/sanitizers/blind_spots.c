#include "observe/sanitizers/blind_spots.h"

#include "inspect/address_map.h"
#include "inspect/sanitizers/runtimes.h"
#include "inspect/sanitizers/ubsan_locations.h"
#include "inspect/task.h"

#include <ctype.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* False where /proc does not tell. */
static bool is_elsewhere(pid_t process, int descriptor, int pipe) {
    char path[48];
    struct stat ours = {0};
    struct stat theirs = {0};
    int folder = snprintf(path, sizeof path, "/proc/%d/fd/", process);
    if (access(path, R_OK) != 0 || fstat(pipe, &ours) != 0)
        return false;
    (void)snprintf(path + folder, sizeof path - (size_t)folder, "%d", descriptor);
    return stat(path, &theirs) != 0 || theirs.st_ino != ours.st_ino;
}

static bool has_loaded_ubsan(pid_t process) {
    ct_text map = {0};
    ct_address_map_read(&map, process);
    bool has = ct_names_shared_ubsan(ct_text_string(&map));
    ct_text_free(&map);
    return has;
}

static void look_at_forked_child(ct_session *session) {
    pid_t process = session->child;
    ct_mailbox *mailbox = session->mailbox;
    ct_capture *capture = &session->capture;
    unsigned tools = ct_linked_runtimes()->tools;
    if (!(tools & CT_TOOL_UBSAN)) {
        ct_capture_drain(capture, session->seen);
        if (capture->unconfirmed.count && has_loaded_ubsan(process))
            mailbox->reports_on_stderr = CT_MARK_SET;
    }
    if (mailbox->reports_on_stderr &&
        is_elsewhere(process, STDERR_FILENO, capture->write_ends[CT_CAPTURE_ERR]))
        mailbox->stderr_was_replaced = CT_MARK_SET;
    if (!mailbox->reports_descriptor || !is_elsewhere(process, mailbox->reports_descriptor,
                                                      capture->write_ends[CT_CAPTURE_REPORTS]))
        return;
    mailbox->pipe_was_closed = CT_MARK_SET;
    if (tools & CT_TOOL_UBSAN)
        mailbox->ubsan_marks = ct_ubsan_marked_locations(process, false);
}

/* The byte that follows is left out of `start`, so that this code does not find itself. */
static bool mentions(const ct_text *text, const char *start, int (*follows)(int)) {
    const char *end = text->data + text->size;
    for (const char *at = text->data;
         at && (at = memmem(at, (size_t)(end - at), start, strlen(start))); at++)
        if (follows((unsigned char)at[strlen(start)]))
            return true;
    return false;
}

/* It needs a shared runtime, or holds the names of a static one's source files. */
static bool is_sanitized(pid_t process) {
    ct_text file = ct_task_entry(process, "exe");
    bool is = mentions(&file, "san.so.", isdigit) || mentions(&file, "libclang_rt", ispunct) ||
              mentions(&file, "sanitizer_common", ispunct);
    ct_text_free(&file);
    return is;
}

static bool logs_to_a_file(pid_t process) {
    ct_text variables = ct_task_entry(process, "environ");
    bool does = false;
    for (size_t at = 0; at < variables.size; at += strlen(variables.data + at) + 1) {
        const char *last = NULL;
        const char *next = strstr(variables.data + at, "SAN_OPTIONS=");
        while (next && (next = strstr(next + 1, "log_path=")))
            last = next;
        does |= last && strstr(last, "log_path=stderr") != last;
    }
    ct_text_free(&variables);
    return does;
}

typedef struct {
    pid_t plain; /* the latest process whose executable has been found to have no sanitizer */
} finder;

static void look_at_program(finder *state, ct_session *session, pid_t process, bool is_new) {
    ct_capture *capture = &session->capture;
    if (session->seen->findings_missed || (process == state->plain && !is_new))
        return;
    bool is_moved = is_elsewhere(process, STDERR_FILENO, capture->write_ends[CT_CAPTURE_ERR]);
    bool logs = is_new && logs_to_a_file(process);
    if (!is_moved && !logs)
        return;
    if (!is_sanitized(process))
        state->plain = process;
    else if (is_new && !logs &&
             !is_elsewhere(process, STDERR_FILENO, capture->write_ends[CT_CAPTURE_OUT]))
        capture->reads_findings_on_stdout = true;
    else if (logs || !capture->reads_findings_on_stdout ||
             is_elsewhere(process, STDERR_FILENO, capture->write_ends[CT_CAPTURE_OUT]))
        session->seen->findings_missed =
            "a program with a sanitizer had its stderr redirected, or had a log_path";
}

static void look(const ct_subscriber *self, const ct_stop *stop) {
    ct_session *session = stop->session;
    bool *has_execed = ct_thread_state_of(self, stop->thread);
    pid_t process = stop->thread->process;
    *has_execed |= stop->kind == CT_STOP_EXEC || (process == session->child && session->has_execed);
    if (*has_execed)
        look_at_program(self->state, session, process, stop->kind == CT_STOP_EXEC);
    else if (process == session->child && !session->plan->whole_tree)
        look_at_forked_child(session);
}

static void on_event(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    if (event->kind == CT_EVENT_FAULT || event->kind == CT_EVENT_EXITING)
        look(self, stop);
}

/* Any death stops there. A body that has returned has looked for itself. */
static void on_stop(const ct_subscriber *self, ct_stop *stop) {
    if (stop->kind == CT_STOP_EXEC ||
        (stop->kind == CT_STOP_EXITING && !stop->thread->is_exiting &&
         stop->thread->id == stop->thread->process && !stop->session->mailbox->returned))
        look(self, stop);
}

ct_subscriber ct_blind_spot_finder(void) {
    return (ct_subscriber){.state_size = sizeof(finder),
                           .thread_state_size = sizeof(bool),
                           .on_stop = on_stop,
                           .on_event = on_event};
}

const char *ct_blind_spot(const ct_session *session) {
    const ct_mailbox *mailbox = session->mailbox;
    const ct_runtimes *runtimes = ct_linked_runtimes();
    int unread_marks = mailbox->ubsan_marks;
    CT_EACH (finding, &session->seen->findings)
        unread_marks -= finding->tool == CT_TOOL_UBSAN;
    unsigned unhooked =
        CT_TOOL_TYSAN | CT_TOOL_OTHER |
        (session->capture.has_report_hooks && runtimes->empty_tsan_hook ? 0U : CT_TOOL_TSAN);
    const char *options =
        mailbox->reports_on_stderr == CT_MARK_SET ? getenv("UBSAN_OPTIONS") : NULL;
    if (mailbox->stderr_was_replaced == CT_MARK_SET || (options && strstr(options, "log_path")))
        return "this UBSan is heard only on stderr, which the body or a log_path redirected";
    if (mailbox->pipe_was_closed == CT_MARK_SET &&
        (unread_marks > 0 || (runtimes->tools & unhooked)))
        return "the body closed the descriptor for reports";
    return session->seen->findings_missed;
}
