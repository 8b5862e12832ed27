#include "observe/child/self.h"

#include "base/pages.h"
#include "observe/child/kernel.h"

#include <unistd.h>

CT_WRITTEN_IN_EACH_RUN ct_child ct_self;

bool ct_is_the_child(void) {
    /* The body may have installed a seccomp filter that refuses the call. */
    long process = CT_KERNEL(getpid, 0);
    return ct_self.mailbox && (process == ct_self.process || process <= 0);
}

void ct_child_ring(ct_bell bell) {
    siginfo_t info = {.si_signo = SIGSTOP, .si_code = SI_QUEUE};
    info.si_value.sival_int = (int)bell;
    if (ct_self.is_traced)
        syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), SIGSTOP, &info);
}
