#include "observe/child/isolate.h"

#include "inspect/signals.h"
#include "observe/child/kernel.h"
#include "observe/child/self.h"

#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

static void restore_default(int signo) {
    /* Through a sanitizer's wrapper for those that keep their own table of handlers, and past it
     * for those that would not let go of theirs. */
    const struct sigaction action = {.sa_handler = SIG_DFL};
    if (ct_self.runtimes->tools)
        sigaction(signo, &action, NULL);
    const uint64_t kernel_action[4] = {0};
    CT_KERNEL(rt_sigaction, signo, kernel_action, NULL, sizeof(uint64_t));
}

void ct_isolate_signals(int extra_signal, bool for_sanitizers) {
    for (size_t i = 0; i < CT_FAULT_SIGNAL_COUNT; i++) {
        int signo = ct_fault_signals[i];
        restore_default(signo);
        /* HWASan's checks report through a trap. */
        bool is_needed = signo == SIGTRAP && (ct_self.runtimes->tools & CT_TOOL_HWASAN);
        if ((for_sanitizers || is_needed) && ct_sanitizer_action(signo))
            __sigaction(signo, ct_sanitizer_action(signo), NULL);
    }
    if (extra_signal)
        restore_default(extra_signal);
    const stack_t none = {.ss_flags = SS_DISABLE};
    if (!for_sanitizers)
        CT_KERNEL(sigaltstack, &none);
    const uint64_t empty = 0;
    CT_KERNEL(rt_sigprocmask, SIG_SETMASK, &empty, NULL, sizeof empty);
}

void ct_forget_buffered_input(void) {
    for (FILE *stream = _IO_iter_begin(); stream; stream = stream->_chain)
        if (__freading(stream))
            __fpurge(stream);
}

void ct_isolate_streams(bool is_copy) {
    for (FILE *stream = _IO_iter_begin(); is_copy && stream; stream = stream->_chain)
        if (__fpending(stream) > 0)
            __fpurge(stream);
    (void)setvbuf(stdout, NULL, _IONBF, 0);
    (void)setvbuf(stderr, NULL, _IONBF, 0);
}

static bool cores_go_to_a_collector(void) {
    char first = 0;
    int pattern = open("/proc/sys/kernel/core_pattern", O_RDONLY | O_CLOEXEC);
    bool known = pattern >= 0 && read(pattern, &first, 1) == 1;
    if (pattern >= 0)
        close(pattern);
    return known && (first == '|' || first == '@');
}

ct_cores ct_look_at_cores(void) {
    static ct_cores destination = CT_CORES_ALLOWED; /* until it has been looked up */
    const char *wanted = getenv("CRASHTEST_CORES");
    if (wanted && strcmp(wanted, "1") == 0)
        return CT_CORES_ALLOWED;
    if (destination == CT_CORES_ALLOWED)
        destination = cores_go_to_a_collector() ? CT_CORES_TO_COLLECTOR : CT_CORES_TO_FILES;
    return destination;
}

void ct_isolate_cores(ct_cores cores) {
    if (cores == CT_CORES_ALLOWED)
        return;
    /* A piped collector ignores a limit of 0. The kernel takes 1, too small for any file, as "do
     * not run it". Being undumpable also works, but hides the child's memory from a parent that is
     * not root, so it is the last resort. */
    /* valgrind writes a core file of its own at any limit but 0. */
    const rlim_t bytes = ct_self.runtimes->under_valgrind ? 0 : 1;
    const struct rlimit limit = {bytes, bytes};
    if (CT_KERNEL(prlimit64, 0, RLIMIT_CORE, &limit) != 0 && cores == CT_CORES_TO_COLLECTOR)
        prctl(PR_SET_DUMPABLE, 0);
}
