#include "observe/stall.h"

#include "base/clock.h"
#include "inspect/address_map.h"
#include "inspect/memory.h"
#include "observe/dispatch.h"
#include "observe/handling.h"
#include "observe/task.h"

#include <linux/futex.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define FIRST_LOOK (10 * CT_MILLISECOND)
#define NEXT_LOOK (100 * CT_MILLISECOND)
enum { MOST_THREADS = 64, LONGEST_LOOP = 96 };

void ct_stall_on_stop(ct_session *session) {
    if (session->plan->faults_are_permanent && !session->plan->is_program)
        session->stall.look_at = ct_now() + FIRST_LOOK;
}

void ct_stall_on_syscall(ct_stall *stall, const ct_syscall *call) {
    stall->has_alarm |= call->number == SYS_alarm || call->number == SYS_setitimer ||
                        call->number == SYS_timer_settime;
}

/* How often the thread has gone to sleep, or 0 if it is not asleep now. */
static long count_sleeps(pid_t thread) {
    static const char field[] = "\nvoluntary_ctxt_switches:";
    ct_text status = ct_task_entry(thread, "status");
    const char *line = strstr(ct_text_string(&status), field);
    bool is_asleep = line && strstr(status.data, "\nState:\tS");
    long count = is_asleep ? strtol(line + strlen(field), NULL, 10) : 0;
    ct_text_free(&status);
    return count;
}

/* A handler's watchdog may be meant to end a pause, but a deadlock that it ends is still one. */
static bool sleeps_until_woken(const ct_stall *stall, pid_t thread) {
    ct_text line = ct_task_entry(thread, "syscall");
    char *at = (char *)ct_text_string(&line);
    unsigned long words[5]; /* the number, and four arguments */
    for (size_t i = 0; i < CT_COUNT(words); i++)
        words[i] = strtoul(at, &at, 0);
    ct_text_free(&line);
    int operation = (int)words[2] & FUTEX_CMD_MASK;
    if (words[0] == SYS_futex)
        return (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET) && !words[4];
    return (words[0] == SYS_pause || words[0] == SYS_rt_sigsuspend) && !stall->has_alarm;
}

static bool is_step_trap(pid_t thread) {
    siginfo_t info;
    return ct_tracee_get_signal(thread, &info) && info.si_signo == SIGTRAP &&
           info.si_code == TRAP_TRACE;
}

/* Any other stop than the wanted one is dealt with as usual, as is one that comes too late. */
static bool await(ct_session *session, pid_t thread, ct_stop_kind wanted) {
    int64_t until = ct_now() + NEXT_LOOK;
    int status = 0;
    pid_t id = 0;
    ct_waiter_expect_more(&session->waiter);
    while ((id = waitpid(thread, &status, WNOHANG | __WALL)) == 0 && ct_now() < until &&
           !session->over)
        ct_session_pause(session, until);
    if (id <= 0)
        return false;
    if (ct_classify_status(status) == wanted && (wanted != CT_STOP_SIGNAL || is_step_trap(id)))
        return true;
    ct_dispatch(session, id, status);
    return false;
}

typedef struct {
    pid_t id;
    long sleeps; /* 0 for one that runs */
    bool is_held;
} suspect;

/* The kernel's own code reads a clock as if it were memory. A forked child has it where we do. */
static ct_mapping find_vdso(void) {
    ct_text map = {0};
    ct_mapping vdso = {0};
    ct_address_map_read(&map, gettid());
    if (!ct_address_map_find(&map, getauxval(AT_SYSINFO_EHDR), &vdso))
        vdso = (ct_mapping){.end = UINTPTR_MAX};
    ct_text_free(&map);
    return vdso;
}

static bool step(ct_session *session, suspect *spinner, const ct_mapping *vdso,
                 ct_registers *registers) {
    uintptr_t pc = ct_registers_pc(registers);
    uint8_t bytes[CT_INSTRUCTION_MAX];
    ct_instruction instruction;
    size_t size = ct_memory_read(spinner->id, pc, bytes, sizeof bytes);
    if ((pc >= vdso->start && pc < vdso->end) ||
        !ct_instruction_decode(bytes, size, &instruction) || !ct_stall_is_transparent(&instruction))
        return false;
    ct_step_begin(ct_threads_find(&session->threads, spinner->id));
    ct_tracee_resume(spinner->id, CT_RUN_ONE_STEP, 0);
    spinner->is_held = await(session, spinner->id, CT_STOP_SIGNAL);
    return spinner->is_held && ct_step_end(ct_threads_find(&session->threads, spinner->id)) &&
           ct_tracee_get_registers(spinner->id, registers);
}

/* Two rounds with the same registers at every step have loaded and stored the same values, so a
 * third would too. */
static bool spins(ct_session *session, suspect *spinner) {
    const ct_mapping vdso = find_vdso();
    ct_registers round[LONGEST_LOOP];
    ct_registers now;
    size_t length = 0;
    if (!ct_tracee_get_registers(spinner->id, &now))
        return false;
    do {
        round[length++] = now;
        if (length == LONGEST_LOOP || !step(session, spinner, &vdso, &now))
            return false;
    } while (!ct_registers_same(&now, &round[0]));
    for (size_t i = 1; i <= length; i++)
        if (!step(session, spinner, &vdso, &now) || !ct_registers_same(&now, &round[i % length]))
            return false;
    return true;
}

static bool hold_or_count(ct_session *session, suspect *each) {
    const ct_thread *thread = ct_threads_find(&session->threads, each->id);
    each->sleeps = count_sleeps(each->id);
    if (each->sleeps)
        return sleeps_until_woken(&session->stall, each->id);
    each->is_held = thread && thread->handling.count && !thread->is_stepping &&
                    thread->state == CT_THREAD_RUNNING && !session->stall.has_alarm &&
                    !ct_lockstep_holds(&session->lockstep, each->id) &&
                    ct_tracee_interrupt(each->id) && await(session, each->id, CT_STOP_RESTING);
    return each->is_held;
}

/* Those that run are all held first, so that none can free another unseen. */
static bool are_all_stuck(ct_session *session, suspect *suspects, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!hold_or_count(session, &suspects[i]))
            return false;
    for (size_t i = 0; i < count; i++)
        if (suspects[i].is_held && !spins(session, &suspects[i]))
            return false;
    for (size_t i = 0; i < count; i++)
        if (suspects[i].sleeps && suspects[i].sleeps != count_sleeps(suspects[i].id))
            return false;
    return true;
}

bool ct_stall_is_proven(ct_session *session) {
    session->stall.look_at = ct_now() + NEXT_LOOK;
    size_t count = session->threads.count;
    /* The first thread is met without being created. */
    if (!ct_first_fault(session->seen) || session->is_detached || session->has_execed ||
        session->coverage.thread || session->stall.unmet != -1 || !count || count > MOST_THREADS)
        return false;
    suspect suspects[MOST_THREADS] = {0};
    for (size_t i = 0; i < count; i++)
        suspects[i].id = session->threads.items[i].id;
    bool is_proven = are_all_stuck(session, suspects, count);
    for (size_t i = 0; i < count; i++) {
        const ct_thread *thread = ct_threads_find(&session->threads, suspects[i].id);
        if (suspects[i].is_held && thread)
            ct_tracee_resume(thread->id, ct_handling_pace(session, thread), 0);
    }
    return is_proven;
}
