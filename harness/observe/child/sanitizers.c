#include "observe/child/sanitizers.h"

#include "observe/child/self.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Out of the way of the descriptors that a body opens. */
enum { PREFERRED_DESCRIPTOR = 200 };

static struct {
    int descriptor;
    ino_t pipe;
    char path[48]; /* the parent's end, to open again after the body has closed ours */
    size_t allocated_at_ready;
} reports;

/* Also after each fork, where a runtime would take the new process id as its cue to open a file. */
static void point_runtimes_at_pipe(void) {
    const ct_runtimes *runtimes = ct_self.runtimes;
    for (size_t i = 0; i < runtimes->sanitizer_count; i++)
        runtimes->sanitizers[i].set_report_fd((void *)(intptr_t)reports.descriptor);
}

/* The bare calls here and below: a runtime's callback must not enter its own wrappers. */
static ino_t inode_of(int descriptor) {
    struct stat status = {0};
    return syscall(SYS_fstat, descriptor, &status) == 0 ? status.st_ino : 0;
}

/* Returns whether the pipe had to be opened again. */
static bool restore_pipe(void) {
    if (inode_of(reports.descriptor) == reports.pipe)
        return false;
    reports.descriptor = (int)syscall(SYS_openat, AT_FDCWD, reports.path, O_WRONLY | O_CLOEXEC);
    if (reports.descriptor >= 0)
        point_runtimes_at_pipe();
    return reports.descriptor >= 0;
}

static void on_asan_report(const char *text) {
    if (restore_pipe())
        syscall(SYS_write, reports.descriptor, text, strlen(text));
}

static void on_sanitizer_death(void) {
    if (!ct_is_the_child())
        return;
    ct_self.mailbox->sanitizer_died = CT_MARK_SET;
    if (!ct_self.is_traced && ct_self.runtimes->dump_coverage)
        ct_self.runtimes->dump_coverage();
}

void ct_sanitizers_redirect(const ct_capture *capture, pid_t pipe_owner) {
    const ct_runtimes *runtimes = ct_self.runtimes;
    if (runtimes->sanitizer_count == 0)
        return;
    int write_end = capture->write_ends[CT_CAPTURE_REPORTS];
    reports.descriptor = fcntl(write_end, F_DUPFD_CLOEXEC, PREFERRED_DESCRIPTOR);
    if (reports.descriptor < 0)
        reports.descriptor = write_end;
    else
        close(write_end);
    reports.pipe = inode_of(reports.descriptor);
    (void)snprintf(reports.path, sizeof reports.path, "/proc/%d/fd/%d", pipe_owner, write_end);
    point_runtimes_at_pipe();
    pthread_atfork(NULL, NULL, point_runtimes_at_pipe);
    for (size_t i = 0; i < runtimes->sanitizer_count; i++)
        if (runtimes->sanitizers[i].set_death_callback)
            runtimes->sanitizers[i].set_death_callback(on_sanitizer_death);
    if (runtimes->set_asan_report_callback)
        runtimes->set_asan_report_callback(on_asan_report);
}

static size_t allocated_bytes(void) {
    return ct_self.runtimes->allocated_bytes ? ct_self.runtimes->allocated_bytes() : 0;
}

void ct_sanitizers_ready(void) {
    if (ct_self.runtimes->sanitizer_count == 0)
        return;
    const char marker = CT_END_OF_SETUP;
    restore_pipe();
    syscall(SYS_write, reports.descriptor, &marker, 1);
    if (ct_self.runtimes->check_for_leaks)
        reports.allocated_at_ready = allocated_bytes();
}

void ct_sanitizers_after_return(void) {
    if (!ct_self.runtimes->check_for_leaks || ct_self.leak_check == CT_LEAKS_ONLY_AT_EXIT)
        return;
    /* The check takes many times as long as the rest of a run. LSan alone counts no bytes. */
    size_t allocated = allocated_bytes();
    if (ct_self.leak_check == CT_LEAKS_IF_HEAP_CHANGED && allocated &&
        allocated == reports.allocated_at_ready)
        return;
    ct_sanitizers_before_exit();
    ct_self.runtimes->check_for_leaks();
}

void ct_sanitizers_before_exit(void) {
    if (ct_self.runtimes->sanitizer_count == 0)
        return;
    restore_pipe();
    if (ct_self.runtimes->check_for_leaks)
        ct_child_ring(CT_BELL_LEAK_CHECK);
}
