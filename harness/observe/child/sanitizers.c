#include "observe/child/sanitizers.h"

#include "base/msan.h"
#include "inspect/sanitizers/ubsan_locations.h"
#include "observe/child/coverage.h"
#include "observe/child/self.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct {
    int descriptor;
    ino_t pipe, stderr_pipe;
    long process;  /* the one that the runtimes will write to the pipe for */
    char path[48]; /* the parent's end, to open again after the body has closed ours */
    size_t allocated_at_ready;
} reports;

/* Also after each fork, where a runtime would take the new process id as its cue to open a file. */
static void point_runtimes_at_pipe(void) {
    const ct_runtimes *runtimes = ct_self.runtimes;
    reports.process = syscall(SYS_getpid);
    if (ct_is_the_child())
        ct_self.mailbox->reports_descriptor = reports.descriptor;
    for (size_t i = 0; i < runtimes->sanitizer_count; i++)
        runtimes->sanitizers[i].set_report_fd((void *)(intptr_t)reports.descriptor);
}

/* The bare calls here and below: a runtime's callback must not enter its own wrappers. */
static ino_t inode_of(int descriptor) {
    struct stat status = {0};
    return syscall(SYS_fstat, descriptor, &status) == 0 ? status.st_ino : 0;
}

static bool has_pipe(void) {
    if (inode_of(reports.descriptor) == reports.pipe)
        return true;
    ct_self.mailbox->pipe_was_closed = CT_MARK_SET;
    return false;
}

/* It fails after a change of user or root, or with no descriptor to spare. */
static bool reopen_pipe(void) {
    long low = syscall(SYS_openat, AT_FDCWD, reports.path, O_WRONLY | O_CLOEXEC);
    if (low < 0)
        return false;
    /* The body may count on getting the lowest. */
    long high = syscall(SYS_fcntl, low, F_DUPFD_CLOEXEC, CT_REPORTS_DESCRIPTOR);
    if (high >= 0)
        syscall(SYS_close, low);
    reports.descriptor = (int)(high >= 0 ? high : low);
    point_runtimes_at_pipe();
    return true;
}

static bool restore_pipe(void) {
    return has_pipe() || reopen_pipe();
}

static void note_lost_report(void) {
    ct_self.mailbox->report_was_lost = CT_MARK_SET;
}

static void on_asan_report(const char *text) {
    if (has_pipe())
        return;
    if (reopen_pipe())
        syscall(SYS_write, reports.descriptor, text, strlen(text));
    else
        note_lost_report();
}

void ct_sanitizers_before_report(void) {
    int saved_errno = errno;
    /* After vfork a runtime would open a file of its own, unless it is told again. */
    if (restore_pipe())
        point_runtimes_at_pipe();
    else
        note_lost_report();
    errno = saved_errno;
}

void ct_sanitizers_after_report(void) {
    int saved_errno = errno;
    if (!has_pipe()) {
        note_lost_report();
        reopen_pipe();
    }
    errno = saved_errno;
}

static void on_sanitizer_death(void) {
    ct_sanitizers_after_report();
    if (syscall(SYS_getpid) != reports.process)
        note_lost_report();
    if (!ct_is_the_child())
        return;
    ct_self.mailbox->sanitizer_died = CT_MARK_SET;
    ct_coverage_save_untraced();
    /* The leaks may be the host's, and exit would have gone on to write the body's files. */
    if (ct_self.runtimes->check_for_leaks && ct_self.mailbox->exited == CT_MARK_SET)
        fcloseall();
}

/* For a host whose limit kept it low. A descriptor stays valid when the limit goes back below it.
 */
static int move_out_of_reach(int descriptor) {
    if (descriptor >= CT_REPORTS_DESCRIPTOR)
        return descriptor;
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    const struct rlimit raised = {CT_REPORTS_DESCRIPTOR + 1, limit.rlim_max};
    bool is_raised = limit.rlim_cur < raised.rlim_cur && setrlimit(RLIMIT_NOFILE, &raised) == 0;
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, CT_REPORTS_DESCRIPTOR);
    if (is_raised)
        setrlimit(RLIMIT_NOFILE, &limit);
    if (moved < 0)
        return descriptor;
    close(descriptor);
    return moved;
}

static bool sets_log_path(const char *entry) {
    const char *options = strstr(entry, "SAN_OPTIONS=");
    return options && options + strlen("SAN_OPTIONS") == strchr(entry, '=') &&
           strstr(options, "log_path");
}

bool ct_sanitizers_have_log_paths(void) {
    for (char **entry = environ; entry && *entry; entry++)
        if (sets_log_path(*entry))
            return true;
    return false;
}

/* A program that the body executes starts its sanitizers afresh, and is heard only on stderr. The
 * array is changed in place because setenv takes a lock. */
void ct_sanitizers_override_log_paths(void) {
    static char *volatile reachable[8];
    size_t count = 0;
    for (char **entry = environ; entry && *entry && count < CT_COUNT(reachable); entry++) {
        char *changed = NULL;
        if (sets_log_path(*entry) && asprintf(&changed, "%s:log_path=stderr", *entry) > 0)
            reachable[count++] = *entry = changed;
    }
}

static void look_for_unredirected_ubsan(void) {
    ct_msan_enter_harness();
    if (ct_ubsan_reports_on_stderr(ct_self.modules_at_fork))
        ct_self.mailbox->reports_on_stderr = CT_MARK_SET;
    ct_msan_leave_harness();
}

/* The parent does the same for a child that faults or calls _exit. */
static void look_for_blind_spots(void) {
    look_for_unredirected_ubsan();
    ct_mailbox *mailbox = ct_self.mailbox;
    if (mailbox->reports_on_stderr && reports.stderr_pipe &&
        inode_of(STDERR_FILENO) != reports.stderr_pipe)
        mailbox->stderr_was_replaced = CT_MARK_SET;
    ct_msan_enter_harness();
    if (ct_self.runtimes->sanitizer_count && !has_pipe() &&
        (ct_self.runtimes->tools & CT_TOOL_UBSAN))
        mailbox->ubsan_marks = ct_ubsan_marked_locations(getpid(), false);
    ct_msan_leave_harness();
}

/* After vfork or a bare clone, a runtime opens a file of its own to report in. With too long a name
 * for that it dies instead, and its death callback tells us. */
static void forbid_report_files(void) {
    char name[NAME_MAX + 2];
    (void)snprintf(name, sizeof name, "%-*s", NAME_MAX + 1, CT_NO_REPORT_FILE);
    for (size_t i = 0; i < ct_self.runtimes->sanitizer_count; i++)
        if (ct_self.runtimes->sanitizers[i].set_report_path)
            ct_self.runtimes->sanitizers[i].set_report_path(name);
}

void ct_sanitizers_redirect(const ct_capture *capture, pid_t pipe_owner) {
    const ct_runtimes *runtimes = ct_self.runtimes;
    if (ct_self.modules_at_fork.has_ubsan_marks)
        ct_ubsan_marked_locations(getpid(), true);
    if (runtimes->tools || ct_self.modules_at_fork.has_ubsan)
        reports.stderr_pipe = inode_of(STDERR_FILENO);
    if (runtimes->sanitizer_count == 0)
        return;
    int write_end = capture->write_ends[CT_CAPTURE_REPORTS];
    reports.descriptor = move_out_of_reach(write_end);
    reports.pipe = inode_of(reports.descriptor);
    (void)snprintf(reports.path, sizeof reports.path, "/proc/%d/fd/%d", pipe_owner, write_end);
    forbid_report_files();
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
    look_for_unredirected_ubsan();
    if (ct_self.runtimes->sanitizer_count == 0)
        return;
    const char marker = CT_END_OF_SETUP;
    restore_pipe();
    syscall(SYS_write, reports.descriptor, &marker, 1);
    if (ct_self.runtimes->check_for_leaks)
        reports.allocated_at_ready = allocated_bytes();
}

void ct_sanitizers_after_return(void) {
    look_for_blind_spots();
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
    look_for_blind_spots();
    if (ct_self.runtimes->sanitizer_count == 0)
        return;
    restore_pipe();
    if (!ct_self.runtimes->check_for_leaks)
        return;
    struct rusage children;
    if (ct_is_the_child() && getrusage(RUSAGE_CHILDREN, &children) == 0 && !children.ru_minflt)
        ct_self.mailbox->waited_for_none = CT_MARK_SET;
    ct_child_ring(CT_BELL_LEAK_CHECK);
}
