#include "observe/launch/pool.h"

#include "base/array.h"
#include "inspect/sanitizers/runtimes.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    size_t is_result; /* or else progress */
    size_t size;      /* of the result that follows, or the progress made */
    size_t total;
    size_t retires; /* the worker takes no more jobs */
} message;

typedef struct {
    pid_t process; /* 0 for an empty slot */
    int channel;
    size_t job;
    size_t successor;
} worker;

typedef struct {
    const ct_pool *pool;
    worker *workers;
    struct pollfd *watched; /* one for each worker, and then the signals */
    size_t next_job;
    sigset_t callers_mask;
} coordinator;

static bool send_all(int channel, const void *bytes, size_t size) {
    for (ssize_t sent; size > 0; size -= (size_t)sent, bytes = (const char *)bytes + sent)
        if ((sent = TEMP_FAILURE_RETRY(send(channel, bytes, size, MSG_NOSIGNAL))) < 0)
            return false;
    return true;
}

static bool receive_all(int channel, void *bytes, size_t size) {
    for (ssize_t got; size > 0; size -= (size_t)got, bytes = (char *)bytes + got)
        if ((got = TEMP_FAILURE_RETRY(read(channel, bytes, size))) <= 0)
            return false;
    return true;
}

void ct_pool_report_progress(const int *channel, size_t done, size_t total) {
    const message progress = {false, done, total, false};
    send_all(*channel, &progress, sizeof progress);
}

bool ct_pool_is_abandoned(const int *channel) {
    return poll(&(struct pollfd){.fd = *channel}, 1, 0) > 0;
}

static void detach_worker(const coordinator *parent) {
    for (size_t i = 0; i <= parent->pool->width; i++)
        if (parent->watched[i].fd >= 0)
            close(parent->watched[i].fd);
    /* Ctrl-C is for the coordinator, which then lets each worker clean up after its child. */
    setpgid(0, 0);
    sigprocmask(SIG_SETMASK, &parent->callers_mask, NULL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    int nothing = open("/dev/null", O_RDONLY);
    if (nothing > STDIN_FILENO) {
        dup2(nothing, STDIN_FILENO);
        close(nothing);
    }
}

static _Noreturn void be_a_worker(const coordinator *parent, int channel) {
    const ct_pool *pool = parent->pool;
    detach_worker(parent);
    ct_text result = {0};
    size_t modules = ct_loaded_modules().count;
    for (size_t job; receive_all(channel, &job, sizeof job);) {
        ct_text_truncate(&result, 0);
        pool->work(pool->context, job, &channel, &result);
        /* The orphans of its children, all dead by now. */
        while (waitpid(-1, NULL, WNOHANG) > 0) {
        }
        /* A library that stays loaded would be in later children, and change their subject. */
        const message header = {true, result.size, 0,
                                !pool->successors && ct_loaded_modules().count != modules};
        if (result.failed || !send_all(channel, &header, sizeof header) ||
            !send_all(channel, result.data, result.size))
            break;
    }
    ct_text_free(&result);
    _exit(0);
}

/* Returns 0 or an errno value. */
static int start_worker(coordinator *self, size_t slot) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    self->watched[slot].fd = ends[0];
    pid_t process = fork();
    if (process == 0)
        be_a_worker(self, ends[1]);
    int error = process < 0 ? errno : 0;
    close(ends[1]);
    if (error) {
        close(ends[0]);
        self->watched[slot].fd = -1;
    } else {
        self->workers[slot] = (worker){process, ends[0], 0, 0};
    }
    return error;
}

static void hang_up(coordinator *self, size_t slot) {
    if (self->watched[slot].fd >= 0)
        close(self->watched[slot].fd);
    self->watched[slot].fd = -1;
}

static void end_worker(coordinator *self, size_t slot) {
    hang_up(self, slot);
    if (self->workers[slot].process)
        TEMP_FAILURE_RETRY(waitpid(self->workers[slot].process, NULL, 0));
    self->workers[slot].process = 0;
}

static bool any_worker(const coordinator *self) {
    for (size_t i = 0; i < self->pool->width; i++)
        if (self->workers[i].process)
            return true;
    return false;
}

static size_t successor_of(const ct_pool *pool, size_t job) {
    return pool->successors ? pool->successors[job] : 0;
}

static bool is_successor(const ct_pool *pool, size_t job) {
    for (size_t earlier = 0; pool->successors && earlier < job; earlier++)
        if (pool->successors[earlier] == job)
            return true;
    return false;
}

/* Moves on to a job that is no other's successor. Returns false if none is left. */
static bool find_next_job(coordinator *self) {
    while (self->next_job < self->pool->job_count && is_successor(self->pool, self->next_job))
        self->next_job++;
    return self->next_job < self->pool->job_count;
}

static void lose_with_successors(const ct_pool *pool, size_t job, const char *why) {
    do
        pool->lost(pool->context, job, why);
    while ((job = successor_of(pool, job)));
}

/* Gives the slot its next job, or ends its worker. If a worker cannot be started, the jobs wait for
 * the others; only when there is none are they lost. */
static void assign(coordinator *self, size_t slot) {
    const ct_pool *pool = self->pool;
    for (size_t job; (job = self->workers[slot].successor) || find_next_job(self);) {
        int error = self->workers[slot].process ? 0 : start_worker(self, slot);
        if (error && !job && any_worker(self))
            return;
        job = job ?: self->next_job++;
        self->workers[slot].job = job;
        self->workers[slot].successor = successor_of(pool, job);
        if (!error && send_all(self->workers[slot].channel, &job, sizeof job))
            return;
        char why[128];
        (void)snprintf(why, sizeof why, "cannot start a worker: %s",
                       strerror(error ? error : errno));
        pool->lost(pool->context, job, why);
        end_worker(self, slot);
    }
    end_worker(self, slot);
}

static bool receive_result(int channel, size_t size, ct_text *result) {
    char block[4096];
    for (size_t part; size > 0; size -= part) {
        part = size < sizeof block ? size : sizeof block;
        if (!receive_all(channel, block, part))
            return false;
        ct_text_append(result, block, part);
    }
    return !result->failed;
}

static void hear(coordinator *self, size_t slot) {
    const ct_pool *pool = self->pool;
    const worker *from = &self->workers[slot];
    message header;
    bool heard = receive_all(from->channel, &header, sizeof header);
    if (heard && !header.is_result) {
        pool->progress(pool->context, from->job, header.size, header.total);
        return;
    }
    ct_text result = {0};
    if (heard && receive_result(from->channel, header.size, &result)) {
        pool->done(pool->context, from->job, &result);
        if (header.retires)
            end_worker(self, slot);
    } else {
        pool->lost(pool->context, from->job, "its worker process died or ran out of memory");
        end_worker(self, slot);
    }
    ct_text_free(&result);
    assign(self, slot);
}

static int open_signals(coordinator *self) {
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < CT_COUNT(endings); i++) {
        struct sigaction action;
        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL)
            sigaddset(&set, endings[i]);
    }
    int signals = signalfd(-1, &set, SFD_CLOEXEC);
    sigprocmask(SIG_BLOCK, signals >= 0 ? &set : NULL, &self->callers_mask);
    return signals;
}

static void lose_running_jobs(coordinator *self, int error) {
    char why[128];
    (void)snprintf(why, sizeof why, "cannot wait for a worker: %s", strerror(error));
    for (size_t slot = 0; slot < self->pool->width; slot++) {
        if (self->workers[slot].process)
            lose_with_successors(self->pool, self->workers[slot].job, why);
        end_worker(self, slot);
    }
}

static int coordinate(coordinator *self) {
    size_t width = self->pool->width;
    for (size_t slot = 0; slot < width; slot++)
        assign(self, slot);
    while (any_worker(self)) {
        if (poll(self->watched, width + 1, -1) < 0) {
            if (errno != EINTR)
                lose_running_jobs(self, errno);
            continue;
        }
        struct signalfd_siginfo ending;
        if (self->watched[width].revents &&
            receive_all(self->watched[width].fd, &ending, sizeof ending))
            return (int)ending.ssi_signo;
        for (size_t slot = 0; slot < width; slot++)
            if (self->watched[slot].revents)
                hear(self, slot);
    }
    return 0;
}

static int run(const ct_pool *pool) {
    coordinator self = {.pool = pool,
                        .workers = calloc(pool->width, sizeof(worker)),
                        .watched = calloc(pool->width + 1, sizeof(struct pollfd))};
    int ending = 0;
    if (self.workers && self.watched) {
        for (size_t slot = 0; slot <= pool->width; slot++)
            self.watched[slot] = (struct pollfd){.fd = -1, .events = POLLIN};
        self.watched[pool->width].fd = open_signals(&self);
        ending = coordinate(&self);
        for (size_t slot = 0; slot <= pool->width; slot++)
            hang_up(&self, slot);
        for (size_t slot = 0; slot < pool->width; slot++)
            end_worker(&self, slot);
        sigprocmask(SIG_SETMASK, &self.callers_mask, NULL);
    }
    for (; !ending && find_next_job(&self); self.next_job++)
        lose_with_successors(pool, self.next_job, "out of memory");
    free(self.workers);
    free(self.watched);
    return ending;
}

int ct_pool_run(const ct_pool *pool) {
    /* poll refuses a longer list than the limit on descriptors, even one of empty slots. */
    ct_pool fitted = *pool;
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur <= fitted.width)
        fitted.width = limit.rlim_cur > 1 ? limit.rlim_cur - 1 : 1;
    return run(&fitted);
}

void ct_pool_end_by(int signo) {
    if (!signo)
        return;
    (void)raise(signo);
    _exit(128 + signo);
}
