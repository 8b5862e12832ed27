/* Runs numbered jobs in worker processes.
 *
 * Workers are processes, not threads, so that each forks its children from a small, single-threaded
 * parent. A worker whose coordinator dies, however it dies, sees its channel hang up. */
#ifndef CT_OBSERVE_LAUNCH_POOL_H
#define CT_OBSERVE_LAUNCH_POOL_H

#include "base/text.h"

typedef struct {
    size_t job_count;
    size_t width;
    void *context;
    /* In a worker. `channel` serves as a plan's cancel_fd, and for ct_pool_report_progress. */
    void (*work)(void *context, size_t job, const int *channel, ct_text *result);
    /* In the coordinator. Each job gets one of `done` and `lost`. */
    void (*done)(void *context, size_t job, const ct_text *result);
    void (*lost)(void *context, size_t job, const char *why);
    void (*progress)(void *context, size_t job, size_t done, size_t total);
    /* Or NULL. For each job, a later one that the same worker must do next, or 0. Workers then stay
     * to the end, whatever libraries they have loaded. */
    const size_t *successors;
} ct_pool;

/* Returns 0 when every job is over. If SIGINT, SIGTERM or SIGHUP comes first, it returns that
 * signal once every worker and child is gone. */
int ct_pool_run(const ct_pool *pool);

/* Ends the process by that signal, and returns only if it is 0. */
void ct_pool_end_by(int signo);

void ct_pool_report_progress(const int *channel, size_t done, size_t total);

/* Whether the coordinator has hung up, so that nobody waits for the job's result. */
bool ct_pool_is_abandoned(const int *channel);

#endif
