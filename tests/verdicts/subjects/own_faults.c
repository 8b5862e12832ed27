/* Handlers that die of a fault of their own, and others that only look as if they did. */
#include "verdicts/subjects/steps.h"

#include <crashtest/attributes.h>

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

static const char *volatile missing_name = (const char *)0x18;

static ON_FAULT(read_missing_name) {
    (void)!write(STDERR_FILENO, "report on ", 10);
    _exit(*missing_name);
}
INSTALLS(crashes, read_missing_name, SA_ONSTACK)
INSTALLS(crashes_on_the_threads_stack, read_missing_name, 0)
INSTALLS(crashes_after_a_reset, read_missing_name, (int)SA_RESETHAND | SA_NODEFER)

static const char *volatile truncated_log;

static ON_FAULT(read_truncated_log) {
    _exit(*truncated_log);
}

STEP(crashes_by_another_signal) {
    truncated_log = mmap(NULL, 1, PROT_READ, MAP_SHARED, memfd_create("log", MFD_CLOEXEC), 0);
    set_action(SIGBUS, SIG_DFL);
    install(read_truncated_log, SA_ONSTACK);
}

static ON_FAULT(call_a_writer) {
    write_elsewhere();
}
INSTALLS(crashes_in_a_callee, call_a_writer, SA_ONSTACK)

static ON_FAULT(measure_missing_name) {
    _exit((int)strlen(missing_name));
}
INSTALLS(crashes_in_libc, measure_missing_name, 0)

static ON_FAULT(dump_the_address) {
    _exit(*(volatile char *)info->si_addr);
}
INSTALLS(crashes_on_the_same_address, dump_the_address, SA_ONSTACK)

static ON_FAULT(write_null_too) {
    write_null();
}
INSTALLS(crashes_on_the_same_instruction, write_null_too, 0)

INSTALLS(crashes_in_bare_code, bare_handler, SA_ONSTACK)
INSTALLS(crashes_in_bare_code_on_the_threads_stack, bare_handler, 0)

static ON_FAULT(call_abort) {
    abort();
}
INSTALLS(aborts, call_abort, SA_ONSTACK)

static ON_FAULT(raise_again) {
    (void)raise(signo);
}
INSTALLS(raises, raise_again, (int)SA_RESETHAND | SA_NODEFER)

/* Unblocked, it arrives inside the handler, with the code and address of a real fault. */
static ON_FAULT(queue_again) {
    right_die(DELIVERY);
}
INSTALLS(queues_the_siginfo, queue_again, SA_ONSTACK)
INSTALLS(queues_the_siginfo_unblocked, queue_again, SA_ONSTACK | SA_NODEFER)

static ON_FAULT(reset) {
    set_action(signo, SIG_DFL);
}
INSTALLS(returns_to_the_fault, reset, 0)

static ON_FAULT(trap) {
    __builtin_trap();
}
INSTALLS(traps, trap, SA_ONSTACK)

static ON_FAULT(call_the_debugger) {
    break_here();
}
INSTALLS(breaks, call_the_debugger, 0)

static volatile sig_atomic_t entries;

static void probe_by_a_jump(void) {
    static sigjmp_buf probing;
    if (entries++)
        siglongjmp(probing, 1);
    if (!sigsetjmp(probing, 1))
        write_null();
}

static ON_FAULT(probe_and_exit) {
    probe_by_a_jump();
    _exit(REPORTED);
}
INSTALLS(probes_by_a_jump, probe_and_exit, SA_ONSTACK | SA_NODEFER)

static ON_FAULT(probe_and_crash) {
    probe_by_a_jump();
    set_action(signo, SIG_DFL);
    write_elsewhere();
}
INSTALLS(crashes_after_a_probe, probe_and_crash, SA_ONSTACK | SA_NODEFER)

static ON_FAULT(probe_by_a_fix_up) {
    if (entries++) {
        set_pc(DELIVERY, fix_up);
        return;
    }
    store_with_a_fix_up();
    _exit(REPORTED);
}
INSTALLS(probes_by_a_fix_up, probe_by_a_fix_up, SA_NODEFER)

static ON_FAULT(write_to_a_guarded_buffer) {
    static char *volatile buffer;
    if (entries++) {
        mprotect(buffer, 1, PROT_READ | PROT_WRITE);
        return;
    }
    buffer = map_page(PROT_NONE);
    *(volatile char *)buffer = 1;
    right_die(DELIVERY);
}
INSTALLS(mends_a_nested_fault, write_to_a_guarded_buffer, SA_ONSTACK | SA_NODEFER)

static ON_FAULT(exit_when_entered_again) {
    if (!entries++)
        write_elsewhere();
    _exit(REPORTED);
}
INSTALLS(exits_on_a_nested_fault, exit_when_entered_again, SA_ONSTACK | SA_NODEFER)

static ON_FAULT(abort_when_entered_again) {
    if (!entries++)
        write_elsewhere();
    abort();
}
INSTALLS(aborts_on_a_nested_fault, abort_when_entered_again, SA_NODEFER)

static char other_stack[STACK_SIZE];

static ON_FAULT(crash_on_another_stack) {
    static ucontext_t fiber;
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack};
    makecontext(&fiber, write_elsewhere, 0);
    setcontext(&fiber);
}
INSTALLS(crashes_on_another_stack, crash_on_another_stack, 0)

CT_NO_SANITIZE static ON_FAULT(smash_the_frame) {
    ((void *volatile *)__builtin_frame_address(0))[1] = (void *)0x4140;
}
INSTALLS(smashes_its_return_address, smash_the_frame, SA_ONSTACK)
