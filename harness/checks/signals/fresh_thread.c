/* fresh-thread: the fault comes on a thread that has run nothing of the subject's but
 * --thread-init, with the allocator watched. */
#include "checks/signals/lifecycle.h"

#include "observe/places.h"
#include "observe/subscribers/watch.h"
#include "observe/tracer/control.h"
#include "run/steering.h"

static const char *const allocators[] = {"malloc",   "calloc",         "realloc",
                                         "memalign", "posix_memalign", "aligned_alloc"};

typedef struct {
    const ct_trial *trial;
    const ct_crasher *crasher;
    ct_watch watch;
    const ct_stop *stop;
} newcomer;

static void watch_allocator(void *context, size_t index, uintptr_t address) {
    newcomer *check = context;
    ct_watch_add(&check->watch, check->stop, (ct_watched){address, .name = allocators[index]});
}

static void crash_on_new_thread(newcomer *check, ct_stop *stop) {
    static const char *const names[] = {"pthread_create", "pthread_join", NULL};
    const ct_subject_type *type = check->trial->type;
    uintptr_t functions[2];
    uintptr_t init = 0;
    uintptr_t handle = 0;
    ct_stop started;
    if (!ct_subject_find(type, stop, names, functions) ||
        !ct_subject_find_hook(check->trial, stop, CT_HOOK_THREAD_INIT, &init) ||
        !ct_subject_create_thread(stop, functions[0], check->crasher->signo, &handle, &started) ||
        !ct_subject_init_thread(&started, init))
        return;
    check->stop = stop;
    check->watch.functions.count = 0;
    type->resolve(stop, (ct_function_search){allocators, CT_COUNT(allocators), watch_allocator,
                                             check, .is_plain_c = true});
    ct_stop_set_pc(&started, type->locate(stop, check->crasher->stub));
    started.thread->runs_crasher = true;
    ct_thread_resume(stop->session, started.thread);
    ct_subject_send(stop, type->locate(stop, ct_stubs_end), 0, functions[1], handle);
}

static void on_event(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    if (event->kind == CT_EVENT_READY)
        crash_on_new_thread(self->context, stop);
    else if (event->kind == CT_EVENT_CALL && !stop->session->seen->backtraces.count)
        ct_stop_take_backtrace(stop);
}

/* Each kind of fault, and last the first again with a previous handler. */
void ct_check_fresh_thread(ct_trial trial, ct_outcome *outcome) {
    newcomer check = {&trial, .watch.only_first_story = true};
    /* A handler that steps over one kind of fault takes another path for the next. */
    bool may_step_over = trial.signo == SIGFPE || trial.signo == SIGILL;
    size_t runs = !trial.type->starts_slowly ? SIZE_MAX : may_step_over ? 2 : 1;
    trial.subscribers[0] = (ct_subscriber){.context = &check, .on_event = on_event};
    trial.subscribers[1] = ct_call_watcher(&check.watch);
    trial.claims.measured = &check.watch.functions.count;
    trial.claims.circumstance = CT_CAUSE_FRESH_THREAD;
    for (size_t run = 0; run < runs && trial.previous != &ct_planted_action; run++) {
        if (!(check.crasher = ct_typical_crasher(trial.signo, run))) {
            check.crasher = ct_typical_crasher(trial.signo, 0);
            trial.previous = &ct_planted_action;
        }
        ct_crasher stimulus = *check.crasher;
        if (!ct_try_and_keep(ct_try, ct_trial_steered(trial, &stimulus), outcome) ||
            outcome->judgement.verdict == CT_SKIPPED)
            break;
    }
    free(check.watch.functions.items);
}
