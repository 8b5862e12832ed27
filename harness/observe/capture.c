#include "observe/capture.h"

#include "inspect/task.h"
#include "observe/child/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* A pipe holds at most 1 MiB, unless a privileged child enlarged it. */
enum { BLOCK = 16 * 1024, FINAL_READS = 1024 * 1024 / BLOCK + 1 };

/* A host that has closed a standard descriptor would otherwise get a pipe in its place. */
static int above_standard(int descriptor) {
    if (descriptor > STDERR_FILENO)
        return descriptor;
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    return moved;
}

/* The child could do this, but TSan gives it a second thread, and growing a shared table of
 * descriptors takes 15 ms. The host's grows only once. */
static int higher_if_allowed(int descriptor) {
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, CT_REPORTS_DESCRIPTOR);
    if (moved < 0)
        return descriptor;
    close(descriptor);
    return moved;
}

int ct_capture_open(ct_capture *capture, bool with_reports) {
    memset(capture->read_ends, -1, sizeof capture->read_ends);
    memset(capture->write_ends, -1, sizeof capture->write_ends);
    capture->report_reader.in_setup = true;
    for (size_t i = 0; i < (with_reports ? CT_CAPTURE_STREAMS : CT_CAPTURE_REPORTS); i++) {
        int ends[2];
        if (pipe2(ends, O_CLOEXEC) != 0)
            return errno;
        capture->read_ends[i] = above_standard(ends[0]);
        capture->write_ends[i] = above_standard(ends[1]);
        if (capture->read_ends[i] < 0 || capture->write_ends[i] < 0)
            return EMFILE;
        if (i == CT_CAPTURE_REPORTS)
            capture->write_ends[i] = higher_if_allowed(capture->write_ends[i]);
    }
    return 0;
}

static void close_all_but(const ct_capture *capture, int kept) {
    for (size_t i = 0; i < CT_CAPTURE_STREAMS; i++) {
        if (capture->read_ends[i] >= 0)
            CT_KERNEL(close, capture->read_ends[i]);
        if (capture->write_ends[i] >= 0 && capture->write_ends[i] != kept)
            CT_KERNEL(close, capture->write_ends[i]);
    }
}

void ct_capture_close(ct_capture *capture) {
    close_all_but(capture, -1);
    free(capture->unconfirmed.items);
    ct_text_free(&capture->report_line);
}

void ct_capture_adopt(const ct_capture *capture) {
    CT_KERNEL(dup3, capture->write_ends[CT_CAPTURE_OUT], STDOUT_FILENO);
    CT_KERNEL(dup3, capture->write_ends[CT_CAPTURE_ERR], STDERR_FILENO);
    close_all_but(capture, capture->write_ends[CT_CAPTURE_REPORTS]);
}

size_t ct_capture_poll_set(const ct_capture *capture, struct pollfd *watched) {
    for (size_t i = 0; i < CT_CAPTURE_STREAMS; i++)
        watched[i] = (struct pollfd){.fd = capture->read_ends[i], .events = POLLIN};
    if (capture->is_stalled)
        watched[CT_CAPTURE_OUT].fd = watched[CT_CAPTURE_ERR].fd = -1;
    return CT_CAPTURE_STREAMS;
}

bool ct_capture_carries(const ct_capture *capture, pid_t thread, int descriptor) {
    ino_t pipe = ct_task_pipe(thread, descriptor);
    return pipe && (pipe == ct_task_pipe(gettid(), capture->write_ends[CT_CAPTURE_OUT]) ||
                    pipe == ct_task_pipe(gettid(), capture->write_ends[CT_CAPTURE_ERR]));
}

/* The pipe is opened anew, since the child would share O_NONBLOCK on the end that we have. */
static int fill(int write_end) {
    static const char filler[BLOCK];
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", write_end);
    int own = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    for (size_t size = BLOCK; own >= 0 && size;)
        size /= write(own, filler, size) < 0 ? 2 : 1;
    int error = errno == EAGAIN ? 0 : errno;
    if (own >= 0)
        close(own);
    return error;
}

int ct_capture_abandon(ct_capture *capture, bool leaves_them_full) {
    capture->is_stalled = leaves_them_full;
    if (leaves_them_full)
        return fill(capture->write_ends[CT_CAPTURE_OUT])
                   ?: fill(capture->write_ends[CT_CAPTURE_ERR]);
    for (size_t i = 0; i < CT_CAPTURE_REPORTS; i++) {
        close(capture->read_ends[i]);
        capture->read_ends[i] = -1;
    }
    return 0;
}

static void add_events(ct_observation *seen, size_t first_finding) {
    for (size_t i = first_finding; i < seen->findings.count; i++) {
        ct_event event = {.kind = CT_EVENT_FINDING, .finding = i};
        event.process = event.thread = seen->child;
        ct_observation_add(seen, &event);
    }
}

static void read_findings(ct_finding_reader *reader, const char *bytes, size_t size,
                          ct_findings *findings, ct_observation *seen) {
    size_t known = seen->findings.count;
    if (!ct_findings_read(reader, bytes, size, findings))
        ct_observation_fail(seen, "cannot keep a sanitizer's finding", ENOMEM);
    add_events(seen, known);
}

void ct_capture_trust_stderr(ct_capture *capture, ct_observation *seen) {
    size_t known = seen->findings.count;
    CT_EACH (finding, &capture->unconfirmed) {
        ct_finding *slot = CT_PUSH(&seen->findings);
        if (slot)
            *slot = *finding;
        else
            ct_observation_fail(seen, "cannot keep a sanitizer's finding", ENOMEM);
    }
    add_events(seen, known);
}

/* Reports count as stderr too, which is where a user expects them. LeakSanitizer's remark on the
 * host's threads, which it misses in the child, comes of our fork and not of the body. */
static void end_report_line(ct_text *line, ct_observation *seen) {
    if (line->size && !strstr(line->data, " was not suspended. False leaks are possible."))
        ct_output_append(&seen->err, line->data, line->size);
    ct_text_truncate(line, 0);
}

static void take_reports(ct_capture *capture, const char *bytes, size_t size,
                         ct_observation *seen) {
    read_findings(&capture->report_reader, bytes, size, &seen->findings, seen);
    for (const char *at = bytes; at < bytes + size; at++) {
        if (*at != CT_END_OF_SETUP)
            ct_text_append(&capture->report_line, at, 1);
        /* A runtime writes the remark in one piece, which only a full block can cut. */
        bool is_last = at + 1 == bytes + size && size < BLOCK;
        if (*at == '\n' || is_last || capture->report_line.size == BLOCK)
            end_report_line(&capture->report_line, seen);
    }
}

static void read_stream(ct_capture *capture, size_t stream, ct_observation *seen) {
    char block[BLOCK];
    ssize_t size = read(capture->read_ends[stream], block, sizeof block);
    if (size <= 0)
        return;
    if (stream == CT_CAPTURE_REPORTS)
        take_reports(capture, block, (size_t)size, seen);
    else
        ct_output_append(stream == CT_CAPTURE_OUT ? &seen->out : &seen->err, block, (size_t)size);
    if (stream == CT_CAPTURE_ERR && capture->reads_findings_on_stderr)
        read_findings(&capture->stderr_reader, block, (size_t)size, &seen->findings, seen);
    else if (stream == CT_CAPTURE_OUT && capture->reads_findings_on_stdout)
        read_findings(&capture->unconfirmed_reader, block, (size_t)size, &seen->findings, seen);
    else if (stream == CT_CAPTURE_ERR)
        read_findings(&capture->unconfirmed_reader, block, (size_t)size, &capture->unconfirmed,
                      seen);
    if (seen->out.text.failed || seen->err.text.failed)
        ct_observation_fail(seen, "cannot keep the child's output", ENOMEM);
}

bool ct_capture_take(ct_capture *capture, const struct pollfd *watched, ct_observation *seen) {
    bool any = false;
    bool is_backwards = capture->is_report_next;
    capture->is_report_next &= !(watched[CT_CAPTURE_ERR].revents & POLLIN);
    for (size_t turn = 0; turn < CT_CAPTURE_STREAMS; turn++) {
        size_t i = is_backwards ? CT_CAPTURE_STREAMS - 1 - turn : turn;
        if (watched[i].revents & POLLIN) {
            read_stream(capture, i, seen);
            any = true;
        }
    }
    return any;
}

void ct_capture_drain(ct_capture *capture, ct_observation *seen) {
    struct pollfd watched[CT_CAPTURE_STREAMS];
    size_t count = ct_capture_poll_set(capture, watched);
    for (int i = 0; i < FINAL_READS; i++)
        if (TEMP_FAILURE_RETRY(poll(watched, count, 0)) <= 0 ||
            !ct_capture_take(capture, watched, seen))
            break;
}
