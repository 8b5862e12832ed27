#include "arch/waiting_calls.h"

#include "base/array.h"

#include <sys/syscall.h>

static const ct_waiting_call calls[] = {
    {SYS_wait4, CT_LIMIT_NONE, 0, CT_NO_DESCRIPTORS},
    {SYS_waitid, CT_LIMIT_NONE, 0, CT_NO_DESCRIPTORS},
    {SYS_futex, CT_LIMIT_POINTER, 3, CT_NO_DESCRIPTORS},
    {SYS_nanosleep, CT_LIMIT_POINTER, 0, CT_NO_DESCRIPTORS},
    {SYS_clock_nanosleep, CT_LIMIT_POINTER, 2, CT_NO_DESCRIPTORS},
    {SYS_rt_sigtimedwait, CT_LIMIT_POINTER, 2, CT_NO_DESCRIPTORS},
    {SYS_read, CT_LIMIT_NONE, 0, CT_ONE_DESCRIPTOR},
    {SYS_recvfrom, CT_LIMIT_NONE, 0, CT_ONE_DESCRIPTOR},
    {SYS_recvmsg, CT_LIMIT_NONE, 0, CT_ONE_DESCRIPTOR},
    {SYS_ppoll, CT_LIMIT_POINTER, 2, CT_POLL_LIST},
    {SYS_pselect6, CT_LIMIT_POINTER, 4, CT_SELECT_SET},
    {SYS_epoll_pwait, CT_LIMIT_MILLISECONDS, 3, CT_EPOLL},
};

const ct_waiting_call *ct_waiting_call_find(long number) {
    for (size_t i = 0; i < CT_COUNT(calls); i++)
        if (calls[i].number == number)
            return &calls[i];
    for (const ct_waiting_call *call = ct_older_waiting_calls; call->number >= 0; call++)
        if (call->number == number)
            return call;
    return NULL;
}
