/* A system call that a seccomp filter traps. */
#include "crashers/crasher.h"

#include <errno.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

/* A filter is for good, so it traps only a call that nobody else makes: closing this descriptor,
 * which is far beyond any that can be open. */
enum { TRAPPED_DESCRIPTOR = INT_MAX - 1 };

static bool install_filter(void) {
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_close, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, TRAPPED_DESCRIPTOR, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {.len = sizeof filter / sizeof filter[0], .filter = filter};
    return prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL) == 0 &&
           prctl(PR_SET_SECCOMP, (unsigned long)SECCOMP_MODE_FILTER, &program, 0UL, 0UL) == 0;
}

/* Volatile assembly keeps the call, and keeps it in this function rather than in the C library. */
CT_CRASHER(seccomp) void ct_crash_seccomp(void) {
    /* Filters pile up, and the kernel allows a thread only so many. */
    static _Thread_local bool filtered;
    if (!filtered && !install_filter()) {
        ct_note_obstacle("cannot install a seccomp filter", errno);
        return;
    }
    filtered = true;
    long number = SYS_close;
    CT_MARK_BEGIN();
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"((long)TRAPPED_DESCRIPTOR)
                     : "rcx", "r11", "memory");
    CT_MARK_END();
}
