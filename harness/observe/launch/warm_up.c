#include "observe/launch/warm_up.h"

#include "base/memory.h"
#include "inspect/signals.h"
#include "observe/child/isolate.h"
#include "observe/child/start.h"

#include <stdio.h>
#include <unistd.h>

void ct_warm_up_child(const ct_session *session) {
    /* In the order of use. The kernel maps the 64 KiB around each. */
    const uintptr_t places[] = {
        (uintptr_t)fork,
        (uintptr_t)ct_observe_fork,
        (uintptr_t)ct_linked_runtimes,
        (uintptr_t)ct_child_start,
        (uintptr_t)ct_waiter_close,
        (uintptr_t)_IO_iter_begin,
        (uintptr_t)setvbuf,
        (uintptr_t)on_exit,
        (uintptr_t)ct_fault_signals,
        (uintptr_t)session->mailbox,
    };
    ct_memory_touch(session->child, places, CT_COUNT(places));
}
