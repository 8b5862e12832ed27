#include "run/subject.h"

#include "arch/planted.h"
#include "base/msan.h"
#include "inspect/sanitizers/runtimes.h"
#include "inspect/signals.h"
#include "judge/describe.h"
#include "observe/child/child.h"
#include "observe/subscribers/subscribers.h"
#include "run/steering.h"

#include <crashtest/handlers.h>

#include <dlfcn.h>
#include <link.h>

const struct sigaction ct_default_action = {.sa_handler = SIG_DFL};
const struct sigaction ct_planted_action = {.sa_sigaction = ct_planted_handler,
                                            .sa_flags = SA_SIGINFO};

static bool claim_nothing(int signo, siginfo_t *info, void *context) {
    (void)signo, (void)info, (void)context;
    return false;
}

/* What a runtime would do with the handlers library: step over divides, and pass on the rest. */
static void install_fault_handlers(void) {
    int error = ct_altstack_install();
    error = error ? error : ct_div_install();
    for (size_t i = 0; i < CT_FAULT_SIGNAL_COUNT && !error; i++)
        error = ct_chain_install(ct_fault_signals[i], claim_nothing);
    if (error)
        ct_child_escape(strerror(error));
}

static void init_thread(void) {
    ct_altstack_install();
}

static void uninstall_handlers(void) {
    ct_counters_uninstall();
    ct_div_uninstall();
    for (size_t i = 0; i < CT_FAULT_SIGNAL_COUNT; i++)
        ct_chain_uninstall(ct_fault_signals[i], claim_nothing);
}

static void *library; /* in a child */

void (*ct_subject_load(const ct_subject *subject))(void) {
    library = dlopen(subject->library, RTLD_NOW | RTLD_GLOBAL);
    void *symbol = library ? dlsym(library, subject->symbol) : NULL;
    if (!symbol) {
        const char *message = dlerror();
        ct_child_escape(message ? message : "the symbol is NULL");
    }
    return (void (*)(void))symbol;
}

static void only_load(const ct_trial *trial) {
    ct_subject_load(trial->subject);
}

bool ct_subject_is_loadable(const ct_subject *subject, int timeout_ms, ct_text *message) {
    const ct_trial trial = {&ct_forked_body, subject, .body = only_load,
                            .plan.timeout_ms = timeout_ms};
    ct_trial_result result = {0};
    if (subject->library)
        ct_trial_run(&trial, &result);
    /* A library that crashes as it loads does exist, and each case will say what happened. */
    bool is_refused = result.seen.end.how == CT_END_ESCAPED;
    if (is_refused)
        ct_describe_name(message, result.seen.remark);
    ct_trial_result_free(&result);
    return !is_refused;
}

typedef struct {
    size_t module;
    size_t offset;
} tls_index;

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the ABI's own function, in no header */
extern void *__tls_get_addr(tls_index *index);

static int allocate_for(struct dl_phdr_info *module, size_t size, void *unused) {
    (void)size, (void)unused;
    if (module->dlpi_tls_modid && !module->dlpi_tls_data)
        __tls_get_addr(&(tls_index){.module = module->dlpi_tls_modid});
    return 0;
}

/* Gives the calling thread its part of each loaded library's thread-local variables, as linking the
 * subject would have. The loader would otherwise allocate it inside the handler. */
static void allocate_thread_locals(void) {
    dl_iterate_phdr(allocate_for, NULL);
}

CT_NO_SANITIZE void ct_call_stub(const ct_crasher *crasher) {
    const volatile uintptr_t *given = ct_crash_note_sink->arguments;
    ((void (*)(int, uintptr_t, uintptr_t, uintptr_t, uintptr_t))(uintptr_t)crasher->stub)(
        crasher->signo, given[0], given[1], given[2], given[3]);
}

static bool handles(int signo, const struct sigaction *previous) {
    struct sigaction now;
    return sigaction(signo, NULL, &now) == 0 && (uintptr_t)now.sa_handler > (uintptr_t)SIG_IGN &&
           !(previous && now.sa_handler == previous->sa_handler);
}

/* With no signal under test, any will do. The handler of SIGXFSZ is the command's own. */
static bool has_handler(const ct_trial *trial) {
    for (int signo = 1; !trial->signo && signo < NSIG; signo++)
        if (signo != SIGXFSZ && handles(signo, NULL))
            return true;
    return trial->signo && handles(trial->signo, trial->previous);
}

/* abort unblocks its own signal, and one that is no fault can go to another thread. */
static bool blocks_fault(int signo) {
    sigset_t mask;
    return signo && signo != SIGABRT && !(ct_async_signal_mask() & ct_signal_bit(signo)) &&
           sigprocmask(SIG_BLOCK, NULL, &mask) == 0 && sigismember(&mask, signo);
}

static void install(const ct_trial *trial) {
    const ct_subject *subject = trial->subject;
    if (trial->previous)
        sigaction(trial->signo, trial->previous, NULL);
    void (*built_in)(void) = trial->install_built_in ?: install_fault_handlers;
    void (*installer)(void) = subject->library ? ct_subject_load(subject) : built_in;
    ct_msan_leave_harness();
    for (int i = 0; i <= trial->installs_twice; i++)
        installer();
    ct_msan_enter_harness();
    if (subject->library)
        allocate_thread_locals();
    ct_child_facts()->is_built_in = !subject->library;
    ct_child_facts()->has_handler = has_handler(trial);
    ct_child_facts()->is_left_blocked = blocks_fault(trial->signo);
}

static void crash(const ct_trial *trial) {
    for (unsigned run = 0; trial->crasher && run <= trial->repeats; run++) {
        if (trial->crasher->crash)
            trial->crasher->crash();
        else
            ct_call_stub(trial->crasher);
        ct_child_facts()->survived++;
    }
}

static bool observe(const ct_trial *trial, ct_plan *plan, ct_subscribers *subscribers,
                    ct_observation *seen) {
    plan->runs_crashers = !plan->extra_signal;
    if (plan->runs_crashers)
        ct_subscribe(subscribers, ct_deadlock_prover());
    if (trial->previous && trial->previous->sa_sigaction == ct_planted_handler)
        ct_subscribe(subscribers, ct_planted_handler_recorder());
    if (!ct_observe_fork(plan, subscribers, seen))
        return false;
    install(trial);
    if (trial->set_up)
        trial->set_up(trial);
    ct_child_ready();
    ct_msan_leave_harness();
    (trial->body ? trial->body : crash)(trial);
    ct_child_return();
}

static const char *obstacle(const ct_trial *trial) {
    unsigned tools = ct_linked_runtimes()->tools;
    if ((trial->needs & CT_NEEDS_BARE_SIGNALS) && (tools & (CT_TOOL_TSAN | CT_TOOL_MSAN)))
        return CT_WRAPPED_HANDLERS;
    if ((trial->needs & CT_NEEDS_LIBC_MALLOC) && (tools & ~(unsigned)CT_TOOL_UBSAN))
        return "a sanitizer replaces the allocator in this build";
    if ((trial->needs & CT_NEEDS_BUILT_IN) && trial->subject->library)
        return "this reads the dump of crashtest's own counters; run it without --handler";
    return NULL;
}

/* A forked child has this process's functions. */
static void resolve(ct_stop *stop, ct_function_search search) {
    (void)stop;
    for (size_t i = 0; i < search.count; i++) {
        void *function = dlsym(RTLD_DEFAULT, search.names[i]);
        if (function)
            search.found(search.context, i, (uintptr_t)function);
    }
}

static uintptr_t locate(const ct_stop *stop, const char *stub) {
    (void)stop;
    return (uintptr_t)stub;
}

static void *look_up(const char *name) {
    return dlsym(library, name);
}

static uintptr_t find_hook(const ct_subject *subject, ct_stop *stop, ct_hook hook) {
    uintptr_t address = (uintptr_t)(hook == CT_HOOK_UNINSTALL ? uninstall_handlers : init_thread);
    if (subject->library &&
        !ct_subject_call(stop, (uintptr_t)look_up, (uintptr_t)subject->hooks[hook], &address))
        return 0;
    return address;
}

static void unload(void (*uninstall)(void)) {
    if (uninstall)
        uninstall();
    if (library)
        dlclose(library);
}

const ct_subject_type ct_library_subject = {obstacle,
                                            observe,
                                            resolve,
                                            locate,
                                            .prepare_thread = allocate_thread_locals,
                                            .find_hook = find_hook,
                                            .unload = unload};
