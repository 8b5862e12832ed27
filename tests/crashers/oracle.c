#include "oracle.h"

#include "testing.h"

#include <crashtest/attributes.h>

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ALTERNATE_STACK_BYTES = 256 << 10, DEADLINE_SECONDS = 20, EXIT_SETUP_FAILED = 99 };

static ct_oracle_record *record; /* shared with the child */
static ct_oracle_response response;

static void require(bool succeeded) {
    if (!succeeded)
        _exit(EXIT_SETUP_FAILED);
}

static void add_alternate_stack(void) {
    stack_t stack = {.ss_size = ALTERNATE_STACK_BYTES};
    stack.ss_sp =
        mmap(NULL, stack.ss_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(stack.ss_sp != MAP_FAILED && sigaltstack(&stack, NULL) == 0);
}

static void *(*thread_body)(void *);

static void *start_thread(void *argument) {
    add_alternate_stack();
    return thread_body(argument);
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap fixes these names
int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*body)(void *), void *argument) {
    thread_body = body;
    return __real_pthread_create(thread, attributes, start_thread, argument);
}
// NOLINTEND(bugprone-reserved-identifier)

/* Uninstrumented, or ASan warns about the _exit from a stack that it does not know. */
CT_NO_SANITIZE static void on_fault(int signo, siginfo_t *info, void *context) {
    record->faults++;
    record->last.signo = signo;
    record->last.code = info->si_code;
    record->last.address = (uintptr_t)info->si_addr;
    record->last.pc = ct_machine_pc(context);
    record->last.sp = ct_machine_sp(context);
    record->last.on_main_thread = gettid() == getpid();
    if (response == CT_ORACLE_EXIT)
        _exit(0);
    if (response == CT_ORACLE_STEP)
        ct_machine_step_over(context);
}

/* This also removes cmocka's and the sanitizers' handlers. */
static void set_handlers(void) {
    static const int faults[] = {SIGFPE, SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGSYS, SIGABRT};
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    if (response == CT_ORACLE_ABSENT)
        action = (struct sigaction){.sa_handler = SIG_DFL};
    add_alternate_stack();
    for (size_t i = 0; i < sizeof faults / sizeof faults[0]; i++)
        require(sigaction(faults[i], &action, NULL) == 0);
    if (response != CT_ORACLE_ABSENT)
        require(ct_machine_shield_bus_handler());
}

static int lowest_free_descriptor(void) {
    int descriptor = dup(STDERR_FILENO);
    require(descriptor >= 0 && close(descriptor) == 0);
    return descriptor;
}

static _Noreturn void run_child(ct_oracle_plan plan, int output) {
    require(prctl(PR_SET_DUMPABLE, 0UL, 0UL, 0UL, 0UL) == 0); /* no core file */
    require(dup2(output, STDERR_FILENO) >= 0);
    alarm(DEADLINE_SECONDS);
    ct_crash_note_sink = &record->note;
    response = plan.response;
    set_handlers();
    if (plan.prepare)
        plan.prepare();
    record->before.lowest_free_descriptor = lowest_free_descriptor();
    record->before.machine = ct_machine_read_state();
    for (int i = 0; i <= plan.repeats; i++) {
        plan.crash();
        record->returns++;
    }
    record->after.machine = ct_machine_read_state();
    record->after.lowest_free_descriptor = lowest_free_descriptor();
    record->target_is_mapped_after = msync((void *)record->note.target, 1, MS_ASYNC) == 0;
    _exit(0);
}

ct_oracle_record ct_oracle_run(ct_oracle_plan plan) {
    record = mmap(NULL, sizeof *record, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(record, MAP_FAILED);
    int output = memfd_create("stderr", MFD_CLOEXEC);
    assert_true(output >= 0);

    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0)
        run_child(plan, output);
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);

    ct_oracle_record result = *record;
    result.wait_status = status;
    assert_true(pread(output, result.output, sizeof result.output - 1, 0) >= 0);
    close(output);
    munmap(record, sizeof *record);
    assert_false(WIFEXITED(status) && WEXITSTATUS(status) == EXIT_SETUP_FAILED);
    return result;
}
