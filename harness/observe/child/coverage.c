#include "observe/child/coverage.h"

#include "observe/child/kernel.h"
#include "observe/child/self.h"

#include <errno.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SECONDS_TO_SAVE = 3, HANDLER_LIMIT = 8 };

static _Noreturn void be_the_writer(void) {
    const struct sigaction default_action = {.sa_handler = SIG_DFL};
    const uint64_t all_but_alarm = ~(UINT64_C(1) << (SIGALRM - 1));
    __sigaction(SIGALRM, &default_action, NULL);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all_but_alarm, NULL, sizeof all_but_alarm);
    alarm(SECONDS_TO_SAVE);
    ct_self.runtimes->dump_coverage();
    for (;;)
        syscall(SYS_exit_group, 0);
}

/* Writing allocates, and the heap may be damaged or locked. In a copy of the process, a fault or a
 * hang cannot change how the child ends. With no exit signal, the body never hears of the copy. */
static bool write_from_a_copy(void) {
    long writer = ct_fork_helper();
    if (writer == 0)
        be_the_writer();
    int status = -1;
    if (writer > 0)
        TEMP_FAILURE_RETRY(syscall(SYS_wait4, writer, &status, __WCLONE, NULL));
    return status == 0;
}

void ct_coverage_save_untraced(void) {
    static atomic_bool is_busy_or_broken;
    const ct_runtimes *runtimes = ct_self.runtimes;
    if (ct_self.is_traced || !runtimes->dump_coverage || !runtimes->reset_coverage ||
        atomic_exchange(&is_busy_or_broken, true))
        return;
    int saved_errno = errno;
    if (write_from_a_copy()) {
        runtimes->reset_coverage();
        is_busy_or_broken = false;
    }
    errno = saved_errno;
}

void ct_coverage_save_before_handler(void) {
    static atomic_uint handlers;
    if (handlers < HANDLER_LIMIT && handlers++ < HANDLER_LIMIT)
        ct_coverage_save_untraced();
}
