#include "observe/timers.h"

#include "base/memory.h"
#include "inspect/signals.h"
#include "observe/tracer/detour.h"

#include <stdio.h>
#include <sys/syscall.h>
#include <sys/time.h>

/* getitimer and timer_gettime both give the interval and then the time left, each in two words. */
static void ask(ct_stop *stop, ct_syscall call, siginfo_t sent, ct_timers *timers,
                siginfo_t *tick) {
    long times[4] = {0};
    call.arguments[1] = ct_registers_free_stack(&stop->registers) - sizeof times;
    bool is_read = ct_call_kernel(stop, call, &(uintptr_t){0}) &&
                   ct_memory_read(stop->thread->id, call.arguments[1], times, sizeof times);
    bool is_periodic = times[0] || times[1];
    bool is_armed = is_periodic || times[2] || times[3];
    timers->may_expire |= is_armed || !is_read;
    if (is_periodic && sent.si_signo > 0 && sent.si_signo < NSIG)
        timers->periodic |= ct_signal_bit(sent.si_signo);
    if (is_armed && tick && tick->si_signo == sent.si_signo)
        *tick = sent;
}

/* An entry begins "ID: 0\nsignal: 27/0000000000000000\nnotify: signal/tid.123\nClockID: 1". */
static void ask_listed(ct_stop *stop, char *entry, ct_timers *timers, siginfo_t *tick) {
    siginfo_t sent = {.si_code = SI_TIMER};
    sent.si_timerid = (int)strtol(entry + strlen("ID:"), &entry, 10);
    sent.si_signo = (int)strtol(entry + strcspn(entry, " "), &entry, 10);
    sent.si_ptr = (void *)strtoul(entry + (*entry == '/'), &entry, 16);
    entry += strcspn(entry, "/");
    bool is_for_another = strncmp(entry, "/tid.", strlen("/tid.")) == 0 &&
                          strtol(entry + strlen("/tid."), NULL, 10) != stop->thread->id;
    ask(stop, (ct_syscall){SYS_timer_gettime, {(uint64_t)sent.si_timerid}}, sent, timers,
        is_for_another ? NULL : tick);
}

ct_timers ct_stop_timers(ct_stop *stop, siginfo_t *tick) {
    static const int signals[] = {
        [ITIMER_REAL] = SIGALRM, [ITIMER_VIRTUAL] = SIGVTALRM, [ITIMER_PROF] = SIGPROF};
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/%d/timers", stop->thread->process);
    ct_text list = {0};
    ct_timers timers = {.may_expire = ct_text_add_file(&list, path) != 0};
    for (size_t i = 0; i < CT_COUNT(signals); i++)
        ask(stop, (ct_syscall){SYS_getitimer, {i}},
            (siginfo_t){.si_signo = signals[i], .si_code = SI_KERNEL}, &timers, tick);
    for (char *at = list.data; at && (at = strstr(at, "ID:")); at++)
        if (at == list.data || at[-1] == '\n')
            ask_listed(stop, at, &timers, tick);
    ct_text_free(&list);
    return timers;
}
