#include "observe/detach.h"

#include "observe/report_hooks.h"

#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>

/* A runtime with a leak checker reserves terabytes for its heap, this early in a program. */
enum { STARTUP_STOPS = 1000 };
#define HEAP_RESERVATION (UINT64_C(1) << 40)

void ct_detach_on_exec(ct_thread *thread) {
    thread->syscall_stops = STARTUP_STOPS;
}

void ct_detach_expect_leak_check(ct_session *session, pid_t process) {
    CT_EACH (thread, &session->threads)
        if (thread->process == process)
            thread->syscall_stops = CT_EVERY_SYSCALL;
}

static bool reserves_sanitizer_heap(const ct_syscall *call) {
    const uint64_t flags = MAP_FIXED | MAP_NORESERVE;
    return call->number == SYS_mmap && call->arguments[1] >= HEAP_RESERVATION &&
           (call->arguments[3] & flags) == flags;
}

static void begin_leaving(ct_session *session, ct_thread *starter) {
    if (session->plan->is_program)
        ct_released_follow_parent(session, starter->process);
    CT_EACH (thread, &session->threads) {
        if (thread->process != starter->process)
            continue;
        thread->departure = thread == starter ? CT_LEAVES_LAST : CT_LEAVES;
        /* A leader that has exited alone will never stop again. */
        if (thread != starter &&
            (ct_tracee_is_zombie(thread->id) || !ct_tracee_interrupt(thread->id)))
            thread->departure = CT_STAYS;
    }
}

void ct_detach_on_syscall(ct_stop *stop, ct_thread *thread, const ct_syscall *call) {
    if (reserves_sanitizer_heap(call))
        ct_detach_expect_leak_check(stop->session, thread->process);
    if (call->number == SYS_clone && (call->arguments[0] & CLONE_UNTRACED) &&
        thread->syscall_stops == CT_EVERY_SYSCALL) {
        ct_watches_remove(stop);
        ct_report_hooks_remove(stop);
        begin_leaving(stop->session, thread);
    }
}

void ct_detach_thread(ct_session *session, ct_thread *thread, int signo) {
    if (thread->departure == CT_LEAVES && ct_tracee_detach(thread->id, signo))
        ct_threads_remove(&session->threads, thread->id);
}

static bool others_are_leaving(ct_session *session, pid_t process) {
    CT_EACH (thread, &session->threads)
        if (thread->process == process && thread->departure == CT_LEAVES)
            return true;
    return false;
}

void ct_detach_finish(ct_session *session) {
    CT_EACH (thread, &session->threads) {
        if (thread->departure != CT_LEAVES_LAST || others_are_leaving(session, thread->process) ||
            !ct_tracee_detach(thread->id, 0))
            continue;
        if (session->plan->is_program && thread->process != session->child)
            ct_released_add(session, thread->process);
        if (thread->process == session->child) {
            session->is_detached = true;
            ct_waiter_only_nap(&session->waiter);
        }
        ct_threads_remove(&session->threads, thread->id);
        return;
    }
}
