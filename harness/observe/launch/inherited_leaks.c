#include "observe/launch/inherited_leaks.h"

#include "inspect/sanitizers/runtimes.h"

#include "observe/child/kernel.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

bool ct_inherited_leaks_may_change(void) {
    return ct_linked_runtimes()->check_for_leaks && !__libc_single_threaded;
}

static void unblock(int signo) {
    const uint64_t signals = UINT64_C(1) << (signo - 1);
    syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &signals, NULL, sizeof signals);
}

enum { HEAP_IS_LOCKED = 75 };

static void end_probe(int signo, siginfo_t *info, void *context) {
    (void)signo, (void)context;
    syscall(SYS_exit_group, info->si_syscall == SYS_clone ? 0 : HEAP_IS_LOCKED);
}

/* A leak check takes every lock, and then starts a helper. With one thread, any wait before that
 * is for ever. The filter ends the check at whichever comes first. */
static _Noreturn void probe_heap(void) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_futex, 3, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_sched_yield, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_clone, 1, 0),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET, SECCOMP_RET_TRAP),
    };
    const struct sock_fprog filter = {CT_COUNT(rules), rules};
    __sigaction(SIGSYS, &(struct sigaction){.sa_sigaction = end_probe, .sa_flags = SA_SIGINFO},
                NULL);
    unblock(SIGSYS);
    /* The check makes the process dumpable and blocks SIGSYS before its clone, which then kills. A
     * limit of 1 stops a piped collector too. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){1, 1});
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0)
        ct_linked_runtimes()->check_for_leaks();
    for (;;)
        syscall(SYS_exit_group, 0);
}

bool ct_heap_was_locked_at_fork(void) {
    pid_t prober = ct_inherited_leaks_may_change() ? ct_fork_helper() : -1;
    if (prober == 0)
        probe_heap();
    int status = 0;
    return prober > 0 && waitpid(prober, &status, __WALL) == prober &&
           status == W_EXITCODE(HEAP_IS_LOCKED, 0);
}

void ct_inherited_leaks_ask(ct_session *session) {
    if (session->subreaper && !session->plan->whole_tree && ct_inherited_leaks_may_change() &&
        ct_findings_leak(&session->seen->findings))
        session->mailbox->subreaper.leak_check_seconds = (unsigned)session->timeout_ms / 1000 + 1;
}

void ct_inherited_leaks_answer(ct_subreaper_news *news) {
    const ct_runtimes *runtimes = ct_linked_runtimes();
    bool is_asked = news->leak_check_seconds && runtimes->check_for_leaks;
    int report = is_asked ? memfd_create("leaks", MFD_CLOEXEC) : -1;
    if (report < 0)
        return;
    (void)signal(SIGALRM, SIG_DFL);
    unblock(SIGALRM);
    alarm(news->leak_check_seconds);
    runtimes->sanitizers[0].set_report_fd((void *)(intptr_t)report);
    runtimes->check_for_leaks();
    static ct_finding_reader reader;
    static char block[4096];
    ct_findings findings = {0};
    lseek(report, 0, SEEK_SET);
    for (ssize_t size; (size = read(report, block, sizeof block)) > 0;)
        ct_findings_read(&reader, block, (size_t)size, &findings);
    if (ct_findings_leak(&findings))
        news->leaks = ct_findings_leak(&findings)->leaks;
    free(findings.items);
}
