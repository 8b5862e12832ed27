#include "arch/waiting_calls.h"

#include <sys/syscall.h>

const ct_waiting_call ct_older_waiting_calls[] = {
    {SYS_poll, CT_LIMIT_MILLISECONDS, 2, CT_POLL_LIST},
    {SYS_select, CT_LIMIT_POINTER, 4, CT_SELECT_SET},
    {SYS_epoll_wait, CT_LIMIT_MILLISECONDS, 3, CT_EPOLL},
    {.number = -1},
};
