#include "observe/program/marker_writer.h"

#include "base/memory.h"
#include "inspect/pattern.h"
#include "inspect/task.h"

#include <errno.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { PAGE = 4096, LONGEST_WRITE = 1024 * 1024, MOST_PIECES = 1024 };

static ct_heard_pipe *find(const ct_marker_writers *writers, ino_t pipe) {
    CT_EACH (heard, &writers->pipes)
        if (heard->pipe == pipe)
            return heard;
    return NULL;
}

static void add_memory(ct_text *text, pid_t thread, uintptr_t address, size_t size) {
    char page[PAGE];
    for (size_t got = 1; got && size && text->size < LONGEST_WRITE; address += got, size -= got) {
        got = ct_memory_read(thread, address, page, size < PAGE ? size : PAGE);
        ct_text_append(text, page, got);
    }
}

static void add_written(ct_text *text, pid_t thread, const ct_syscall *call) {
    if (call->number == SYS_write)
        add_memory(text, thread, call->arguments[1], call->arguments[2]);
    bool has_pieces = call->number == SYS_writev || call->number == SYS_pwritev2;
    for (size_t i = 0; has_pieces && i < call->arguments[2] && i < MOST_PIECES; i++) {
        struct iovec piece = {0};
        ct_memory_read(thread, call->arguments[1] + i * sizeof piece, &piece, sizeof piece);
        add_memory(text, thread, (uintptr_t)piece.iov_base, piece.iov_len);
    }
}

static void keep_last_line(ct_text *text) {
    size_t kept = 0;
    while (kept < text->size && kept < CT_LONGEST_MARKER_LINE &&
           text->data[text->size - kept - 1] != '\n')
        kept++;
    if (kept)
        memmove(text->data, text->data + text->size - kept, kept);
    ct_text_truncate(text, kept);
}

/* Returns -1 for a call that writes nothing. */
static int written_descriptor(const ct_syscall *call) {
    switch (call->number) {
    case SYS_write:
    case SYS_writev:
    case SYS_pwritev2:
    case SYS_sendfile:
    case SYS_vmsplice:
        return (int)call->arguments[0];
    case SYS_tee:
        return (int)call->arguments[1];
    case SYS_splice:
        return (int)call->arguments[2];
    default:
        return -1;
    }
}

static bool reads_its_input(const ct_syscall *call) {
    return call->arguments[0] == STDIN_FILENO &&
           (call->number == SYS_read || call->number == SYS_readv || call->number == SYS_splice ||
            call->number == SYS_tee);
}

/* Returns NULL if the descriptor is no pipe. */
static ct_heard_pipe *find_or_add(ct_marker_writers *writers, pid_t thread, int descriptor) {
    errno = 0;
    ino_t pipe = descriptor < 0 ? 0 : ct_task_pipe(thread, descriptor);
    writers->is_unreadable |= errno == EACCES;
    ct_heard_pipe *heard = find(writers, pipe);
    if (pipe && !heard && (heard = CT_PUSH(&writers->pipes)))
        heard->pipe = pipe;
    return heard;
}

ino_t ct_marker_writer_hear(ct_marker_writers *writers, pid_t thread, const ct_syscall *call,
                            const char *marker) {
    ct_heard_pipe *heard =
        reads_its_input(call) ? find_or_add(writers, thread, STDIN_FILENO) : NULL;
    if (heard)
        heard->is_read = true;
    heard = find_or_add(writers, thread, written_descriptor(call));
    if (!heard)
        return 0;
    heard->latest = thread;
    if (heard->writer)
        return heard->pipe;
    add_written(&heard->line, thread, call);
    if (heard->line.size &&
        ct_pattern_search(marker, heard->line.data, heard->line.size) == CT_MATCH)
        heard->writer = thread;
    keep_last_line(&heard->line);
    return heard->pipe;
}

pid_t ct_marker_writer_find(const ct_marker_writers *writers, ct_threads *threads, ino_t pipe) {
    const ct_heard_pipe *heard = find(writers, pipe);
    if (!heard)
        return 0;
    pid_t writer = heard->writer ? heard->writer : heard->latest;
    /* One that read the marker on its input only passed it on. The count ends a ring of pipes. */
    for (size_t hops = 0; hops < writers->pipes.count; hops++) {
        heard = find(writers, ct_task_pipe(writer, STDIN_FILENO));
        if (!heard || !heard->is_read || !ct_threads_find(threads, heard->writer))
            break;
        writer = heard->writer;
    }
    return writer;
}

void ct_marker_writers_free(ct_marker_writers *writers) {
    CT_EACH (heard, &writers->pipes)
        ct_text_free(&heard->line);
    free(writers->pipes.items);
}
