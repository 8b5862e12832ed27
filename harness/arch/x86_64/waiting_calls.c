#include "arch/waiting_calls.h"

#include "base/array.h"

#include <sys/syscall.h>

static const ct_waiting_call calls[] = {
    {SYS_wait4, CT_LIMIT_NONE, 0, false},
    {SYS_waitid, CT_LIMIT_NONE, 0, false},
    {SYS_futex, CT_LIMIT_POINTER, 3, false},
    {SYS_nanosleep, CT_LIMIT_POINTER, 0, false},
    {SYS_clock_nanosleep, CT_LIMIT_POINTER, 2, false},
    {SYS_rt_sigtimedwait, CT_LIMIT_POINTER, 2, false},
    {SYS_read, CT_LIMIT_NONE, 0, true},
    {SYS_poll, CT_LIMIT_MILLISECONDS, 2, true},
    {SYS_ppoll, CT_LIMIT_POINTER, 2, true},
    {SYS_select, CT_LIMIT_POINTER, 4, true},
    {SYS_pselect6, CT_LIMIT_POINTER, 4, true},
    {SYS_epoll_wait, CT_LIMIT_MILLISECONDS, 3, true},
    {SYS_epoll_pwait, CT_LIMIT_MILLISECONDS, 3, true},
};

const ct_waiting_call *ct_waiting_call_find(long number) {
    for (size_t i = 0; i < CT_COUNT(calls); i++)
        if (calls[i].number == number)
            return &calls[i];
    return NULL;
}
