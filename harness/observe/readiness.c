#include "observe/readiness.h"

#include "base/clock.h"
#include "inspect/address_map.h"
#include "inspect/memory.h"
#include "inspect/pattern.h"
#include "observe/breakpoint.h"
#include "observe/inject.h"
#include "observe/task.h"

#include <errno.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define QUIET_SPELL (40 * CT_MILLISECOND)
/* A victim gets to leave the call that printed its marker, with the locks that it holds there. It
 * has when it has slept this long, or else run this long. */
#define RESTING_SPELL (8 * CT_MILLISECOND)
#define BUSY_SPELL (100 * CT_MILLISECOND)

static const ct_readiness *wanted(const ct_session *session) {
    return &session->plan->injection->ready;
}

static bool has_lasted(ct_program *program, bool holds, int64_t spell) {
    if (!holds)
        program->quiet_since = 0;
    else if (!program->quiet_since)
        program->quiet_since = ct_now();
    return holds && ct_now() - program->quiet_since >= spell;
}

bool ct_tree_is_quiet(ct_session *session) {
    bool all_asleep = session->has_execed && !session->is_detached;
    CT_EACH (thread, &session->threads) {
        if (all_asleep)
            all_asleep = strchr("SZ", ct_task_read(thread->id).state) != NULL;
    }
    return has_lasted(&session->program, all_asleep, QUIET_SPELL);
}

/* The table is in the order of first stops, which is a race. Ids count up, and wrap around. */
static const ct_thread *next_oldest(const ct_session *session, const ct_thread *after) {
    const ct_thread *next = NULL;
    CT_EACH (thread, &session->threads) {
        unsigned birth = (unsigned)(thread->id - session->child);
        if ((!after || birth > (unsigned)(after->id - session->child)) &&
            (!next || birth < (unsigned)(next->id - session->child)))
            next = thread;
    }
    return next;
}

static bool is_chosen(const char *choice, const ct_thread *thread, long number) {
    char *end;
    long asked = strtol(choice, &end, 10);
    if (strcasecmp(choice, "main") == 0)
        return thread->id == thread->process;
    if (end != choice && !*end)
        return number == asked;
    /* The kernel keeps only the start of a name. */
    ct_task task = ct_task_read(thread->id);
    return strncmp(task.name, choice, sizeof task.name - 1) == 0;
}

static pid_t choose_victim(ct_session *session, const ct_thread *ready) {
    const char *choice = wanted(session)->thread;
    if (!choice || strcasecmp(choice, "ready") == 0)
        return ready->id;
    ct_text message = {0};
    ct_text_add(&message, "the program has no thread '%.32s'; it has", choice);
    long number = 0;
    pid_t victim = 0;
    for (const ct_thread *thread = NULL; (thread = next_oldest(session, thread));) {
        if (thread->process != ready->process || victim)
            continue;
        victim = is_chosen(choice, thread, ++number) ? thread->id : 0;
        ct_text_add(&message, "%s %ld (%s)", number > 1 ? "," : "", number,
                    ct_task_read(thread->id).name);
    }
    if (!victim)
        ct_session_fail(session, ct_text_string(&message), 0);
    ct_text_free(&message);
    return victim;
}

/* `stage` is where to go on from if the thread itself is the victim. */
static void become_ready(ct_session *session, pid_t id, ct_injection_stage stage) {
    ct_program *program = &session->program;
    const ct_thread *ready = ct_threads_find(&session->threads, id);
    if (!ready) {
        ct_session_fail(session, "the fault never went in: the thread that was ready has ended", 0);
        return;
    }
    program->victim = id;
    program->victim_process = ready->process;
    program->victim_cpu_time = ct_task_read(id).cpu_time;
    program->quiet_since = 0;
    program->stage = stage;
    if (stage == CT_AWAITING_STOP)
        program->victim = choose_victim(session, ready);
}

static pid_t oldest_living_thread(ct_session *session, pid_t process) {
    for (const ct_thread *thread = NULL; (thread = next_oldest(session, thread));)
        if (thread->process == process && !ct_tracee_is_zombie(thread->id))
            return thread->id;
    return 0;
}

/* A wrapper is waiting for its child, so the program is the oldest process that is not. Its main
 * thread may have ended before the others. */
static pid_t quiet_program(ct_session *session) {
    pid_t youngest = 0;
    for (const ct_thread *thread = NULL; (thread = next_oldest(session, thread));) {
        if (thread->id != thread->process)
            continue;
        youngest = oldest_living_thread(session, thread->process);
        long call = ct_task_syscall(youngest);
        if (youngest && call != SYS_wait4 && call != SYS_waitid && call != SYS_rt_sigsuspend)
            break;
    }
    return youngest;
}

static int marker_stream(const ct_session *session) {
    return wanted(session)->kind == CT_READY_STDOUT ? CT_CAPTURE_OUT : CT_CAPTURE_ERR;
}

static ino_t marker_pipe(const ct_session *session) {
    return ct_task_pipe(gettid(), session->capture.write_ends[marker_stream(session)]);
}

/* Looks only at the lines that have grown, so that a talkative program costs no more per line. */
static void search_output(ct_session *session) {
    ct_program *program = &session->program;
    ct_capture_drain(&session->capture, session->seen);
    const ct_output *output =
        marker_stream(session) == CT_CAPTURE_OUT ? &session->seen->out : &session->seen->err;
    const ct_text *text = &output->text;
    uint64_t fresh = text->size + output->dropped - program->output_searched;
    if (fresh == 0 || !program->last_writer)
        return;
    program->output_searched += fresh;
    size_t start = fresh < text->size ? text->size - fresh : 0;
    for (size_t back = 0;
         start > 0 && text->data[start - 1] != '\n' && back < CT_LONGEST_MARKER_LINE; back++)
        start--;
    if (ct_pattern_search(wanted(session)->text, text->data + start, text->size - start) ==
        CT_MATCH)
        become_ready(session,
                     ct_speakers_find(&program->speakers, &session->threads, marker_pipe(session)),
                     CT_AWAITING_REST);
}

static void note_write(ct_stop *stop, const ct_syscall *call) {
    ct_session *session = stop->session;
    ino_t pipe = call->is_entry ? ct_speakers_hear(&session->program.speakers, stop->thread, call,
                                                   wanted(session)->text)
                                : 0;
    if (pipe && pipe == marker_pipe(session)) {
        session->program.last_writer = stop->thread;
    } else if (!call->is_entry && stop->thread == session->program.last_writer) {
        search_output(session);
    }
}

static void set_breakpoint(void *context, size_t name, uintptr_t address) {
    (void)name;
    ct_stop *stop = context;
    ct_ready_breakpoint breakpoint = {.address = address};
    const uint8_t opcode = ct_breakpoint_opcode(0);
    if (!ct_memory_read(stop->thread, address, &breakpoint.original, 1) ||
        breakpoint.original == opcode)
        return;
    ct_ready_breakpoint *slot = CT_PUSH(&stop->session->program.breakpoints);
    if (slot && ct_tracee_write(stop->thread, address, &opcode, 1))
        *slot = breakpoint;
    else
        ct_session_fail(stop->session, "cannot set a breakpoint in the program", errno);
}

/* In the module that holds `address`, or with 0 in all of them. */
static void break_at_symbol(ct_stop *stop, uintptr_t address) {
    ct_text map = {0};
    ct_text module = {0};
    ct_address_map_read(&map, stop->thread);
    if (address)
        ct_address_map_add_module(&module, &map, address);
    const ct_text *searched = address ? &module : &map;
    const char *error = NULL;
    ct_symbols *symbols = searched->size ? ct_symbols_open(searched, &error) : NULL;
    if (symbols)
        ct_symbols_find(symbols, &wanted(stop->session)->text, 1, set_breakpoint, stop);
    ct_symbols_close(symbols);
    ct_text_free(&module);
    ct_text_free(&map);
    stop->session->seen->ready_symbol_exists = stop->session->program.breakpoints.count > 0;
}

void ct_readiness_on_syscall(ct_stop *stop, const ct_syscall *call, bool has_just_execed) {
    ct_ready_kind kind = wanted(stop->session)->kind;
    bool mapped_code = !call->is_entry &&
                       ct_registers_syscall_number(&stop->registers) == SYS_mmap &&
                       (ct_registers_argument(&stop->registers, 2) & PROT_EXEC);
    if (kind == CT_READY_SYMBOL && (has_just_execed || mapped_code))
        break_at_symbol(stop, has_just_execed ? 0 : ct_registers_result(&stop->registers));
    else if (kind == CT_READY_STDOUT || kind == CT_READY_STDERR)
        note_write(stop, call);
}

bool ct_readiness_on_breakpoint(ct_stop *stop, const siginfo_t *info) {
    ct_program *program = &stop->session->program;
    ct_registers registers = stop->registers;
    uintptr_t address = ct_breakpoint_address(info, ct_registers_pc(&registers));
    for (size_t i = program->breakpoints.count; address && info->si_signo == SIGTRAP && i-- > 0;) {
        if (program->breakpoints.items[i].address != address)
            continue;
        ct_tracee_write(stop->thread, address, &program->breakpoints.items[i].original, 1);
        ct_registers_set_pc(&registers, address);
        ct_stop_set_registers(stop, &registers);
        if (program->stage != CT_AWAITING_READY)
            return true;
        ct_inject_disclose(stop, "set a breakpoint on %.80s, and took it out when %s reached it",
                           wanted(stop->session)->text, ct_task_read(stop->thread).name);
        become_ready(stop->session, stop->thread, CT_AWAITING_STOP);
        return true;
    }
    return false;
}

static void await_rest(ct_session *session) {
    ct_program *program = &session->program;
    ct_task task = ct_task_read(program->victim);
    bool is_gone = !ct_threads_find(&session->threads, program->victim);
    /* With --thread, the one that printed the marker may well end. */
    pid_t ready = is_gone && wanted(session)->thread ? program->victim_process : program->victim;
    if (is_gone || has_lasted(program, task.state == 'S', RESTING_SPELL) ||
        task.cpu_time - program->victim_cpu_time >= BUSY_SPELL)
        become_ready(session, ready, CT_AWAITING_STOP);
}

void ct_readiness_tick(ct_session *session) {
    ct_program *program = &session->program;
    ct_ready_kind kind = wanted(session)->kind;
    if (program->stage == CT_AWAITING_REST)
        await_rest(session);
    else if (program->stage == CT_AWAITING_READY && kind == CT_READY_QUIET &&
             !ct_released_poll(session) && ct_tree_is_quiet(session))
        become_ready(session, quiet_program(session), CT_AWAITING_STOP);
    else if (program->stage == CT_AWAITING_READY &&
             (kind == CT_READY_STDOUT || kind == CT_READY_STDERR))
        search_output(session);
    /* Again at each tick: any other stop that comes first uses up an interrupt. */
    if (program->stage == CT_AWAITING_STOP && !session->over)
        ct_tracee_interrupt(program->victim);
}
