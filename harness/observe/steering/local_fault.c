#include "observe/steering/local_fault.h"

#include "arch/planted.h"
#include "base/memory.h"
#include "inspect/signals.h"
#include "inspect/task.h"
#include "observe/places.h"
#include "observe/program/stubs.h"
#include "observe/tracer/control.h"

enum { WORST_MISCOUNT = 3 + 2 * (CT_BREAKPOINT_SIZE - 1), LONGEST_PROLOGUE = 64 };

/* A handler that has retried so often is in a loop, which stepping would make slow to prove. */
enum { SHOWN_RETRIES = 8 };

/* No other thread can mend a stub's fault, so a loop is certain even among threads. */
enum { MOST_RETRIES = 1000 };

/* One that leaves the function is taken back. */
static void run_one_instruction(ct_stop *stop) {
    pid_t thread = stop->thread->id;
    uint64_t mask = ct_ptrace_mask(thread);
    ct_stop_kind kind;
    ct_registers after;
    siginfo_t info;
    ct_ptrace_set_mask(thread, ~ct_signal_bit(SIGTRAP));
    if (ct_ptrace_resume(thread, CT_RUN_ONE_STEP, 0) &&
        ct_thread_await(stop->session, stop->thread, stop->session->deadline, &kind) &&
        ct_ptrace_get_signal(thread, &info) && info.si_code == TRAP_TRACE &&
        ct_ptrace_get_registers(thread, &after) &&
        ct_registers_pc(&after) - ct_registers_pc(&stop->registers) <= CT_INSTRUCTION_MAX)
        stop->registers = after;
    ct_ptrace_set_mask(thread, mask);
}

/* The callers' frames must agree with the fault. A trap's PC is after an instruction, so a real one
 * has to have run. A call overwrites a return address that is still in its register. */
static void prepare_site(ct_stop *stop, const ct_crasher *crasher) {
    size_t count = crasher->pc == CT_PC_AFTER;
    if (crasher->pc == CT_PC_ADDRESS || crasher->imports) {
        uint8_t code[LONGEST_PROLOGUE];
        count = ct_instructions_before_calls(
            code,
            ct_memory_read(stop->thread->id, ct_registers_pc(&stop->registers), code, sizeof code));
    }
    while (count-- > 0)
        run_one_instruction(stop);
}

static void take_import(void *arguments, size_t name, uintptr_t address) {
    uint64_t *slot = (uint64_t *)arguments + 1 + name;
    *slot = *slot ? *slot : address;
}

static bool find_imports(ct_stop *stop, const char *const *imports, uint64_t arguments[6]) {
    size_t count = 0;
    while (imports[count])
        count++;
    ct_stop_find_functions(stop, 0,
                           (ct_function_search){imports, count, take_import, arguments, true});
    while (count && arguments[count])
        count--;
    if (count)
        ct_session_fail(stop->session, "the fault never went in: it needs glibc's symbols", 0);
    return !count;
}

/* A stub that aborts in the C library is simply called from the site. */
static void enter_stub(ct_local_fault *local, ct_stop *stop) {
    const ct_crasher *crasher = local->crasher;
    uint64_t arguments[6] = {(uint64_t)crasher->signo};
    if (crasher->imports && !find_imports(stop, crasher->imports, arguments))
        return;
    ct_detour_enter(stop, &local->site, local->stubs + (uintptr_t)(crasher->stub - ct_stubs_start),
                    0, arguments);
    if (!crasher->imports)
        return;
    ct_registers registers = stop->registers;
    ct_registers_call_from(&registers, local->thread, &local->site.registers, true);
    ct_stop_set_registers(stop, &registers);
}

void ct_local_fault_begin(ct_local_fault *local, ct_stop *stop, const ct_crasher *crasher,
                          const char *where) {
    pid_t thread = stop->thread->id;
    *local =
        (ct_local_fault){CT_IN_STUB, crasher, thread, .where = where, .stubs = ct_stubs_map(stop)};
    if (!local->stubs)
        return;
    uint64_t mask = ct_ptrace_mask(thread);
    bool is_abort = crasher->signo == SIGABRT && crasher->code == SI_TKILL;
    ct_disclose(stop,
                "mapped a page of code at 0x%lx, and had thread %d (%s) take its %s in %.80s%s",
                local->stubs, thread, ct_task_read(thread).name, crasher->name, where,
                !is_abort && (mask & ct_signal_bit(crasher->signo))
                    ? ", where that signal is blocked, so it kills with no handler run"
                    : "");
    if (is_abort)
        ct_ptrace_set_mask(thread, mask & ~ct_signal_bit(SIGABRT));
    if (crasher->address == CT_ADDRESS_NEAR_SP)
        ct_limit_stack(stop);
    prepare_site(stop, crasher);
    local->site = ct_detour_begin(stop);
    stop->thread->is_in_stub = true;
    enter_stub(local, stop);
}

static bool is_in_stubs(const ct_local_fault *local, uintptr_t address) {
    return address - local->stubs < (size_t)(ct_stubs_end - ct_stubs_start);
}

static ct_registers as_shown(const ct_local_fault *local, const ct_stop *stop) {
    const ct_registers *site = &local->site.registers;
    ct_registers registers = stop->registers;
    uintptr_t real_pc = ct_registers_pc(&registers);
    if (!is_in_stubs(local, real_pc)) {
        ct_registers_call_from(&registers, local->thread, site, false);
        return registers;
    }
    /* A signal that the handler left pending arrives where the handler returned to. */
    uintptr_t advance = real_pc - ct_registers_pc(&local->real);
    ct_registers_set_pc(&registers,
                        ct_registers_pc(site) + (advance <= CT_INSTRUCTION_MAX ? advance : 0));
    ct_registers_take_frame(&registers, site);
    if (local->crasher->address == CT_ADDRESS_NEAR_SP && !ct_is_sent(stop->signal.si_code)) {
        ct_registers_set_pc(&registers, ct_registers_pc(site));
        ct_registers_recurse(&registers, local->thread, site,
                             ((uintptr_t)stop->signal.si_addr | ((size_t)getpagesize() - 1)) + 1);
    }
    return registers;
}

static void note_fault(ct_local_fault *local, const ct_stop *stop) {
    stop->thread->is_in_stub = false;
    local->real = stop->registers;
    local->stage = CT_IN_HANDLER;
    local->went_in = true;
    local->serial = 0;
}

static void move_to_site(ct_local_fault *local, ct_stop *stop) {
    ct_registers shown = as_shown(local, stop);
    note_fault(local, stop);
    if (!ct_is_sent(stop->signal.si_code) &&
        (uintptr_t)stop->signal.si_addr == ct_registers_pc(&local->real)) {
        stop->signal.si_addr = (void *)ct_registers_pc(&shown);
        ct_ptrace_set_signal(local->thread, &stop->signal);
    }
    ct_stop_set_registers(stop, &shown);
}

static void put_back(ct_local_fault *local, ct_stop *stop) {
    local->stage = CT_GONE_ON;
    stop->call.arguments[3] = 0; /* or the first fault's injector would take the mark for its own */
    stop->thread->is_in_stub = false;
    local->site.mask = ct_ptrace_mask(local->thread);
    ct_detour_end(stop, &local->site);
    if (local->went_in)
        ct_disclose(stop, "let that thread go on from there, since it survived");
    else
        ct_session_fail(stop->session, CT_NEVER_RAISED, 0);
}

void ct_local_fault_on_stop(ct_local_fault *local, ct_stop *stop) {
    uintptr_t pc = ct_registers_pc(&stop->registers);
    if (local->stage != CT_IN_STUB || stop->thread->id != local->thread)
        return;
    if (ct_stop_is_marked_call(stop, CT_STUB_DONE_MARK))
        put_back(local, stop);
    else if (stop->kind == CT_STOP_SIGNAL && local->crasher->imports &&
             stop->signal.si_signo == local->crasher->signo)
        note_fault(local, stop);
    else if (stop->kind == CT_STOP_SIGNAL && ct_is_fault_signal(stop->signal.si_signo) &&
             (local->went_in || stop->signal.si_signo == local->crasher->signo) &&
             (is_in_stubs(local, pc) ||
              is_in_stubs(local, ct_registers_return_address(&stop->registers, local->thread))))
        move_to_site(local, stop);
}

/* The instruction that was read at the site is not the one that faulted. */
static void adopt(ct_local_fault *local, ct_fault *fault) {
    uintptr_t pc = ct_registers_pc(&local->real);
    local->serial = fault->serial;
    fault->is_injected = true;
    fault->site = local->crasher->imports ? NULL : local->where;
    if (ct_is_sent(fault->code) || ct_fault_is_bad_jump(fault))
        return;
    size_t size = fault->at.is_after ? ct_trap_size_before(local->thread, pc) : 0;
    fault->byte_count = (uint8_t)ct_memory_read(local->thread, pc - size, fault->bytes,
                                                size ? size : sizeof fault->bytes);
    ct_instruction_decode(fault->bytes, fault->byte_count, &fault->instruction);
}

static void on_resume(ct_local_fault *local, ct_stop *stop, ct_fault *fault) {
    uintptr_t advance = fault->resumed.at.pc - fault->at.pc;
    uintptr_t pc = ct_registers_pc(&local->real);
    ct_registers next = local->real;
    if (fault->outcome != CT_NEXT && fault->outcome != CT_RETRY) {
        local->stage = CT_GONE_ON;
        if (fault->instruction.length &&
            advance <= fault->instruction.length + (size_t)WORST_MISCOUNT &&
            fault->resumed.sp == fault->sp) {
            fault->outcome = CT_MISCOUNTED;
            ct_session_end(stop->session, (ct_end){CT_END_FINISHED, 0});
        }
        return;
    }
    if (ct_fault_is_bad_jump(fault) && fault->outcome == CT_NEXT)
        ct_registers_undo_call(&next, local->thread);
    else if (!ct_fault_is_bad_jump(fault))
        ct_registers_set_pc(&next, pc + advance);
    ct_registers registers = stop->registers;
    ct_registers_set_pc(&registers, ct_registers_pc(&next));
    ct_registers_take_frame(&registers, &next);
    ct_stop_set_registers(stop, &registers);
    local->stage = CT_IN_STUB;
    stop->thread->is_in_stub = true;
    if (++local->retries > MOST_RETRIES)
        ct_session_end(stop->session, (ct_end){CT_END_FAULT_LOOP, fault->signo});
}

void ct_local_fault_on_event(ct_local_fault *local, ct_stop *stop, const ct_event *event) {
    const ct_fault *subject = event->fault;
    if (local->stage != CT_IN_HANDLER || event->thread != local->thread || !subject)
        return;
    bool is_back = event->kind == CT_EVENT_RESUMED && subject->within == local->serial;
    if (local->serial && subject->serial != local->serial && !is_back)
        return;
    ct_fault *fault = ct_story_find(subject->story, is_back ? local->serial : subject->serial);
    if (event->kind == CT_EVENT_FAULT)
        adopt(local, fault);
    else if ((event->kind == CT_EVENT_HANDLER || is_back) && fault->instruction.length &&
             local->retries < SHOWN_RETRIES)
        ct_shown_code_begin(&local->code, stop, fault);
    else if (event->kind != CT_EVENT_HANDLER && !is_back)
        on_resume(local, stop, fault);
}

bool ct_local_fault_wants_syscalls(const ct_local_fault *local, const ct_thread *thread) {
    return thread->id == local->thread && (local->stage == CT_IN_STUB || local->code.stage);
}
