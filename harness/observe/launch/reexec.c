#include "observe/launch/reexec.h"

#include "inspect/address_map.h"
#include "observe/child/kernel.h"
#include "observe/launch/subreaper.h"
#include "observe/tracer/control.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/single_threaded.h>
#include <sys/stat.h>
#include <unistd.h>

#define VARIABLE "CRASHTEST_REEXEC"

#define SPIN (10 * CT_MILLISECOND)

enum { STARTING, LOADED, RINGING, ARRIVED };

struct ct_ticket {
    ct_mailbox mailbox;
    /* From the parent: */
    int descriptor;
    ct_child_setup setup;
    bool needs_subreaper;
    int pipes[CT_CAPTURE_STREAMS];
    ino_t inodes[CT_CAPTURE_STREAMS];
    /* From the child: */
    atomic_int progress;
    ct_runtimes runtimes;
    uintptr_t own_code;
    bool has_threads;
    max_align_t notes[];
};

static size_t size_for(const ct_session *session) {
    return sizeof(ct_ticket) + session->plan->reexec->notes->size;
}

static ino_t inode_of(int descriptor) {
    struct stat status;
    return fstat(descriptor, &status) == 0 ? status.st_ino : 0;
}

static const char *own_path(void) {
    return (const char *)getauxval(AT_EXECFN);
}

static int name_if_own(struct dl_phdr_info *module, size_t size, void *name) {
    (void)size;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if ((uintptr_t)name_if_own - module->dlpi_addr - segment->p_vaddr < segment->p_memsz &&
            segment->p_type == PT_LOAD) {
            *(const char **)name = basename(module->dlpi_name);
            return 1;
        }
    }
    return 0;
}

/* A program can hold several copies of the library, each in a module of its own. A ticket is for
 * the same copy in the child as in the parent. */
static const char *own_module(void) {
    const char *name = "";
    dl_iterate_phdr(name_if_own, (void *)&name);
    return name;
}

/* Its descriptor stays clear of the standard ones. Past the size limit, the host would get SIGXFSZ.
 */
static int make_shared_file(size_t size) {
    struct rlimit limit = {0};
    getrlimit(RLIMIT_FSIZE, &limit);
    errno = EFBIG;
    int low = limit.rlim_cur < size ? -1 : memfd_create("crashtest", MFD_CLOEXEC);
    if (low < 0)
        return -1;
    int file = ftruncate(low, (off_t)size) ? -1 : fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(low);
    return file;
}

ct_ticket *ct_ticket_open(const ct_session *session, const ct_child_setup *setup) {
    const ct_text *notes = session->plan->reexec->notes;
    int file = make_shared_file(size_for(session));
    if (file < 0)
        return MAP_FAILED;
    ct_ticket *ticket = mmap(NULL, size_for(session), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (ticket == MAP_FAILED) {
        close(file);
        return ticket;
    }
    ticket->descriptor = file;
    ticket->setup = *setup;
    for (size_t i = 0; i < CT_CAPTURE_STREAMS; i++) {
        ticket->pipes[i] = session->capture.write_ends[i];
        ticket->inodes[i] = inode_of(ticket->pipes[i]);
    }
    memcpy(ticket->notes, notes->data, notes->size);
    return ticket;
}

void ct_ticket_close(ct_ticket *ticket, const ct_session *session) {
    munmap(ticket, size_for(session));
}

/* Without the variables that would have a framework write its report again. */
static char **environment_with(char *addition) {
    size_t count = 0;
    while (environ && environ[count])
        count++;
    char **variables = calloc(count + 2, sizeof *variables);
    for (size_t i = 0, kept = 1; variables && i < count; i++)
        if (strstr(environ[i], VARIABLE "=") != environ[i] &&
            strstr(environ[i], "CMOCKA_XML_FILE=") != environ[i] &&
            strstr(environ[i], "XML_OUTPUT_FILE=") != environ[i])
            variables[kept++] = environ[i];
    if (variables)
        variables[0] = addition;
    return variables;
}

static bool arrange_descriptors(posix_spawn_file_actions_t *actions, const ct_ticket *ticket) {
    const int *pipes = ticket->pipes;
    /* Duplicating a descriptor onto itself lets it through the exec. */
    int error = posix_spawn_file_actions_adddup2(actions, ticket->descriptor, ticket->descriptor);
    for (size_t i = 0; i < CT_CAPTURE_STREAMS && pipes[i] >= 0; i++)
        error |= posix_spawn_file_actions_adddup2(actions, pipes[i], pipes[i]);
    error |= posix_spawn_file_actions_adddup2(actions, pipes[CT_CAPTURE_OUT], STDOUT_FILENO);
    error |= posix_spawn_file_actions_adddup2(actions, pipes[CT_CAPTURE_ERR], STDERR_FILENO);
    return !error;
}

/* Unlike fork, this runs no atfork handler. Returns 0 or an errno value. */
static int spawn(const ct_ticket *ticket, ct_session *session) {
    const ct_reexec_plan *plan = session->plan->reexec;
    char variable[sizeof VARIABLE + 16 + NAME_MAX];
    (void)snprintf(variable, sizeof variable, VARIABLE "=%d:%s", ticket->descriptor, own_module());
    char **variables = environment_with(variable);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setsigmask(&attributes, &session->waiter.host_mask);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int error = ENOMEM;
    if (variables && arrange_descriptors(&actions, ticket) &&
        posix_spawn_file_actions_addchdir_np(&actions, plan->folder) == 0)
        error = posix_spawn(&session->child, own_path(), &actions, &attributes, plan->arguments,
                            variables);
    posix_spawn_file_actions_destroy(&actions);
    free(variables);
    return error;
}

/* While there is nothing else to do. The modules that it began with will stay where they are. */
static void read_first_map(ct_session *session) {
    ct_observation *seen = session->seen;
    ct_text *map = seen->maps.count || session->subreaper ? NULL : CT_PUSH(&seen->maps);
    if (map && ct_address_map_read(map, session->child) == 0)
        session->mapped_process = session->child;
}

static void wait_a_little(const ct_ticket *ticket, ct_session *session, bool may_spin) {
    if (may_spin)
        ct_waiter_expect_more(&session->waiter);
    if (may_spin && ct_waiter_spin(&session->waiter))
        return;
    if (ticket->progress >= RINGING && ct_now() < session->deadline)
        ct_session_pause(session, ct_now() + 20 * CT_MICROSECOND);
    else if (!ct_session_pass_time(session, false))
        ct_session_end(session, (ct_end){CT_END_TIMEOUT, session->timeout_ms});
}

static void await_arrival(const ct_ticket *ticket, ct_session *session) {
    ct_session_set_timeout(session, session->plan->reexec->timeout_ms);
    if (session->subreaper)
        ct_waiter_only_nap(&session->waiter);
    for (int64_t start = ct_now(); !session->over;) {
        int progress = ticket->progress;
        int child = ticket->mailbox.subreaper.child;
        session->child = child > 0 ? child : session->child;
        if (progress == ARRIVED && session->child != session->subreaper)
            return;
        if (progress == LOADED)
            read_first_map(session);
        if (child < 0)
            ct_session_fail(session, "cannot fork", -child);
        else if (ct_subreaper_poll(session))
            wait_a_little(ticket, session, ct_now() - start < SPIN);
    }
}

static void forget_earlier_output(ct_session *session) {
    ct_capture *capture = &session->capture;
    ct_capture_drain(capture, session->seen);
    capture->unconfirmed.count = 0;
    capture->unconfirmed_reader = (ct_finding_reader){0};
    ct_output_free(&session->seen->out);
    if (!session->plan->reexec->keeps_earlier_stderr)
        ct_output_free(&session->seen->err);
}

void ct_reexec_start(ct_ticket *ticket, ct_session *session, bool needs_subreaper) {
    ticket->needs_subreaper = needs_subreaper;
    int file = ticket->descriptor;
    int error = spawn(ticket, session);
    close(file);
    if (error) {
        ct_session_fail(session, "cannot execute the test program again", error);
        return;
    }
    session->subreaper = needs_subreaper ? session->child : 0;
    await_arrival(ticket, session);
    if (session->over)
        return;
    forget_earlier_output(session);
    ct_text *notes = session->plan->reexec->notes;
    memcpy(notes->data, ticket->notes, notes->size);
    session->runtimes = &ticket->runtimes;
    session->code_shift = ticket->own_code - (uintptr_t)ct_reexec_arrive;
}

/* Returns whether there were any. One that a traced thread has started is ours already. */
static bool seize_new_threads(ct_session *session, DIR *folder) {
    size_t known = session->threads.count;
    rewinddir(folder);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
        if (id <= 0 || id == session->child || !ct_ptrace_seize(id, session->plan->stop_at_exit))
            continue;
        const ct_thread *thread = ct_threads_add(&session->threads, id, session->child);
        if (!thread)
            ct_session_fail(session, "cannot follow a thread", ENOMEM);
        else if (ct_thread_wants_syscalls(session, thread))
            ct_ptrace_interrupt(id);
    }
    return session->threads.count > known;
}

static void greet(const ct_subscriber *self, ct_session *session) {
    (void)self;
    session->shared_modules = 0;
    if (session->seen->is_recorded || !((const ct_ticket *)session->mailbox)->has_threads)
        return;
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/%d/task", session->child);
    DIR *folder = opendir(path);
    if (!folder) {
        ct_session_fail(session, "cannot list the child's threads", errno);
        return;
    }
    while (seize_new_threads(session, folder))
        continue;
    closedir(folder);
}

ct_subscriber ct_reexec_greeter(void) {
    return (ct_subscriber){.on_start = greet};
}

/* The rest runs in the child. */

static ct_ticket *own_ticket;

static pid_t fork_without_handlers(void) {
    return (pid_t)syscall(SYS_clone, SIGCHLD, NULL, NULL, NULL, 0);
}

/* Libraries may have started threads by now, so the subreaper's child starts afresh too. */
static _Noreturn void restart_under_subreaper(ct_ticket *ticket, char *const *arguments) {
    ticket->needs_subreaper = false;
    ct_become_subreaper(&ticket->mailbox.subreaper, &(pid_t){ticket->setup.parent},
                        fork_without_handlers);
    ticket->setup.parent = getppid();
    setpgid(0, 0);
    execv(own_path(), arguments);
    _exit(127);
}

/* On its way, it must neither outlive its parent nor leave a core. */
static void stay_tidy(const ct_ticket *ticket) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != ticket->setup.parent)
        _exit(1);
    close(ticket->descriptor);
    for (size_t i = 0; i < CT_CAPTURE_STREAMS; i++)
        fcntl(ticket->pipes[i], F_SETFD, FD_CLOEXEC);
    struct rlimit cores = {0};
    getrlimit(RLIMIT_CORE, &cores);
    if (ticket->setup.cores != CT_CORES_ALLOWED)
        setrlimit(RLIMIT_CORE, &(struct rlimit){cores.rlim_max ? 1 : 0, cores.rlim_max});
}

bool ct_reexec_resume(char *const *arguments, ct_text *notes) {
    const char *number = getenv(VARIABLE);
    const char *colon = number ? strchr(number, ':') : NULL;
    if (!colon || strcmp(colon + 1, own_module()) != 0)
        return false;
    int file = (int)strtol(number, NULL, 10);
    struct stat status = {0};
    size_t size = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    ct_ticket *ticket = size > sizeof *ticket && status.st_nlink == 0
                            ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                            : MAP_FAILED;
    if (ticket == MAP_FAILED || ticket->descriptor != file)
        return true;
    if (ticket->needs_subreaper)
        restart_under_subreaper(ticket, arguments);
    unsetenv(VARIABLE);
    stay_tidy(ticket);
    ticket->progress = LOADED;
    own_ticket = ticket;
    *notes = (ct_text){.data = (char *)ticket->notes, .size = size - sizeof *ticket};
    return true;
}

void ct_reexec_arrive(ct_plan plan) {
    ct_ticket *ticket = own_ticket;
    plan.reexec = &(ct_reexec_plan){0};
    ct_session session = {
        .plan = &plan, .mailbox = &ticket->mailbox, .runtimes = ct_linked_runtimes()};
    (void)fflush(stdout);
    (void)fflush(stderr);
    for (size_t i = 0; i < CT_CAPTURE_STREAMS; i++) {
        session.capture.read_ends[i] = -1;
        session.capture.write_ends[i] = ticket->pipes[i];
        if (inode_of(ticket->pipes[i]) != ticket->inodes[i]) {
            (void)fputs("crashtest: the program has closed a descriptor that it inherited\n",
                        stderr);
            _exit(1);
        }
    }
    ct_child_setup setup = ticket->setup;
    setup.modules = ct_loaded_modules();
    ticket->runtimes = *session.runtimes;
    ticket->has_threads = !__libc_single_threaded;
    ticket->own_code = (uintptr_t)ct_reexec_arrive;
    /* The byte wakes the parent, which drops it with the rest of the output so far. */
    ticket->progress = RINGING;
    CT_KERNEL(write, ticket->pipes[CT_CAPTURE_OUT], "", 1);
    ticket->progress = ARRIVED;
    ct_waiter_open(&session.waiter);
    ct_child_start(&session, &setup);
}
