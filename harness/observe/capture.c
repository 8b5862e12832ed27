#include "observe/capture.h"

#include <errno.h>
#include <fcntl.h>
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

int ct_capture_open(ct_capture *capture) {
    memset(capture, -1, sizeof *capture);
    for (size_t i = 0; i < CT_CAPTURE_STREAMS; i++) {
        int ends[2];
        if (pipe2(ends, O_CLOEXEC) != 0)
            return errno;
        capture->read_ends[i] = above_standard(ends[0]);
        capture->write_ends[i] = above_standard(ends[1]);
        if (capture->read_ends[i] < 0 || capture->write_ends[i] < 0)
            return EMFILE;
    }
    return 0;
}

void ct_capture_close(ct_capture *capture) {
    for (size_t i = 0; i < CT_CAPTURE_STREAMS; i++) {
        if (capture->read_ends[i] >= 0)
            close(capture->read_ends[i]);
        if (capture->write_ends[i] >= 0)
            close(capture->write_ends[i]);
    }
}

void ct_capture_adopt(const ct_capture *capture) {
    dup2(capture->write_ends[CT_CAPTURE_OUT], STDOUT_FILENO);
    dup2(capture->write_ends[CT_CAPTURE_ERR], STDERR_FILENO);
    for (size_t i = 0; i < CT_CAPTURE_STREAMS; i++) {
        close(capture->read_ends[i]);
        close(capture->write_ends[i]);
    }
}

size_t ct_capture_poll_set(const ct_capture *capture, struct pollfd *watched) {
    for (size_t i = 0; i < CT_CAPTURE_STREAMS; i++)
        watched[i] = (struct pollfd){.fd = capture->read_ends[i], .events = POLLIN};
    return CT_CAPTURE_STREAMS;
}

static void read_stream(int descriptor, ct_output *output, ct_observation *seen) {
    char block[BLOCK];
    ssize_t size = read(descriptor, block, sizeof block);
    if (size > 0)
        ct_output_append(output, block, (size_t)size);
    if (output->text.failed)
        ct_observation_fail(seen, "cannot keep the child's output", ENOMEM);
}

bool ct_capture_take(ct_capture *capture, const struct pollfd *watched, ct_observation *seen) {
    bool any = false;
    for (size_t i = 0; i < CT_CAPTURE_STREAMS; i++) {
        if (watched[i].revents & POLLIN) {
            read_stream(capture->read_ends[i], i == CT_CAPTURE_OUT ? &seen->out : &seen->err, seen);
            any = true;
        }
    }
    return any;
}

void ct_capture_finish(ct_capture *capture, ct_observation *seen) {
    struct pollfd watched[CT_CAPTURE_STREAMS];
    size_t count = ct_capture_poll_set(capture, watched);
    for (int i = 0; i < FINAL_READS; i++)
        if (TEMP_FAILURE_RETRY(poll(watched, count, 0)) <= 0 ||
            !ct_capture_take(capture, watched, seen))
            break;
    ct_output_trim(&seen->out);
    ct_output_trim(&seen->err);
}
