/* --mode=sigusr2: the dump of the handlers library's counters, and any SIGUSR2 handler's manners.
 */
#include "checks/table.h"

#include "checks/sigusr2/bodies.h"
#include "inspect/sanitizers/runtimes.h"
#include "judge/signal_checks.h"
#include "observe/subscribers/watch.h"

typedef struct {
    const char *name;
    const char *summary;
    unsigned needs;
    void (*set_up)(const ct_trial *trial);
    void (*body)(const ct_trial *trial);
    const struct sigaction *previous;
} usr2_check;

static const usr2_check checks[] = {
    {"dump", "counters from 0 to UINT64_MAX are printed exactly, and the process goes on",
     CT_NEEDS_BUILT_IN, NULL, ct_usr2_once, NULL},
    {"allocating", "each signal to a thread that is busy in malloc gives a whole dump",
     CT_NEEDS_BUILT_IN, ct_usr2_start_allocators, ct_usr2_while_allocating, NULL},
    {"restart", "a read that the signal interrupts restarts", 0, ct_usr2_start_interrupter,
     ct_usr2_during_read, NULL},
    {"chain-siginfo", "the previous handler is called once, with the original siginfo", 0,
     ct_usr2_note_blocking, ct_usr2_over_previous, &ct_usr2_previous_with_info},
    {"chain-plain", "a previous one-argument handler is called once", 0, ct_usr2_note_blocking,
     ct_usr2_over_previous, &ct_usr2_previous_plain},
};

/* Busy threads only make a deadlock likely. With one thread, the tracer can be sure. */
static void watch_allocator(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    const uintptr_t functions[] = {(uintptr_t)malloc, (uintptr_t)calloc, (uintptr_t)realloc,
                                   (uintptr_t)free};
    for (size_t i = 0; event->kind == CT_EVENT_FAULT && i < CT_COUNT(functions); i++)
        ct_watch_add(self->context, stop, (ct_watched){.address = functions[i]});
}

static void run(const ct_case *self, const ct_settings *settings, ct_outcome *outcome) {
    const usr2_check *check = self->data;
    bool allocates = check->body == ct_usr2_while_allocating;
    const ct_sigusr2_expectation expected = {check->summary, ct_expected_dump,
                                             allocates ? CT_DUMPS_WHILE_ALLOCATING : 1,
                                             .may_end = check->body == ct_usr2_during_read};
    ct_trial trial = {
        .needs = check->needs,
        .signo = SIGUSR2,
        .previous = check->previous,
        .install_built_in = allocates ? ct_usr2_install_on_pipe : ct_usr2_install_on_stdout,
        .set_up = check->set_up,
        .body = check->body,
        /* The recorder's handler would run inside TSan's allocator, where TSan holds others back.
         */
        .plan = {.needs_tracer = allocates && (ct_linked_runtimes()->tools & CT_TOOL_TSAN),
                 .extra_signal = SIGUSR2},
        .claims = {.handled_signal = SIGUSR2, .judge = ct_judge_sigusr2, .measured = &expected}};
    ct_watch allocator = {0};
    if (check->body == ct_usr2_once) {
        trial.subscribers[0] = (ct_subscriber){.context = &allocator, .on_event = watch_allocator};
        trial.subscribers[1] = ct_call_watcher(&allocator);
    }
    ct_try(ct_trial_with(settings, trial), outcome);
    free(allocator.functions.items);
}

bool ct_cases_add_sigusr2(ct_cases *cases) {
    bool added = true;
    for (const usr2_check *check = checks; check < checks + CT_COUNT(checks); check++)
        added &= ct_cases_add(cases, "sigusr2", check->name,
                              (ct_case){NULL, check->summary, run, SIGUSR2, .data = check});
    return added;
}
