#include "checks/signals/handler_table.h"

#include "base/memory.h"
#include "checks/signals/checks.h"
#include "inspect/signals.h"
#include "inspect/task.h"
#include "observation/annotate.h"
#include "observe/launch/pool.h"
#include "observe/places.h"
#include "observe/program/stubs.h"

#include <inttypes.h>
#include <sys/syscall.h>

/* A call of sigaction. */
typedef struct {
    pid_t process;
    int signo; /* 0 if an exec has undone it */
    unsigned flags;
    ct_place handler;
} action_change;

typedef CT_ARRAY(action_change) action_changes;

static void note_change(const ct_subscriber *self, ct_stop *stop) {
    action_changes *changes = self->context;
    pid_t process = stop->thread->process;
    CT_EACH (change, changes)
        if (stop->kind == CT_STOP_EXEC && change->process == process)
            change->signo = 0;
    int signo = (int)stop->call.arguments[0];
    uintptr_t action[2]; /* the handler and the flags */
    if (stop->kind != CT_STOP_SYSCALL_ENTRY || stop->call.number != SYS_rt_sigaction ||
        !(ct_is_fault_signal(signo) || signo == SIGUSR2) ||
        ct_memory_read(stop->thread->id, stop->call.arguments[1], action, sizeof action) !=
            sizeof action)
        return;
    action_change *change = CT_PUSH(changes);
    if (change)
        *change = (action_change){process, signo, (unsigned)action[1],
                                  ct_stop_place(stop, action[0], false)};
}

static bool always(const ct_subscriber *self, const ct_session *session, const ct_thread *thread) {
    (void)self, (void)session, (void)thread;
    return true;
}

static void add_handler(ct_text *text, const ct_place *handler) {
    const ct_location *where = &handler->where;
    if (handler->pc <= (uintptr_t)SIG_IGN) {
        ct_text_add(text, handler->pc ? "SIG_IGN" : "SIG_DFL");
    } else if (!where->module) {
        ct_text_add(text, "0x%" PRIxPTR, handler->pc);
    } else {
        const char *module = basename(where->module);
        ct_text_add_printable(text, module, strlen(module));
        if (where->function) {
            ct_text_add(text, ": ");
            ct_text_add_printable(text, where->function, strlen(where->function));
        } else {
            ct_text_add(text, "+0x%" PRIxPTR, where->offset);
        }
    }
}

static void add_flags(ct_text *text, unsigned flags) {
    static const struct {
        unsigned bit;
        const char *name;
    } known[] = {{SA_SIGINFO, "SA_SIGINFO"},
                 {SA_ONSTACK, "SA_ONSTACK"},
                 {SA_RESTART, "SA_RESTART"},
                 {SA_NODEFER, "SA_NODEFER"},
                 {SA_RESETHAND, "SA_RESETHAND"}};
    const char *separator = "";
    for (size_t i = 0; i < CT_COUNT(known); i++) {
        if (flags & known[i].bit) {
            ct_text_add(text, "%s%s", separator, known[i].name);
            separator = "|";
        }
    }
    ct_text_add(text, "%s", *separator ? "" : "no flags");
}

/* The last change of the signal before index `end` whose handler is not `other_than`, or NULL. */
static const action_change *change_before(const action_changes *changes, pid_t process, int signo,
                                          size_t end, const action_change *other_than) {
    while (end-- > 0) {
        const action_change *change = &changes->items[end];
        if (change->signo == signo && change->process == process &&
            !(other_than && other_than->handler.pc == change->handler.pc))
            return change;
    }
    return NULL;
}

static void add_row(ct_text *table, const action_changes *changes, pid_t process, int signo) {
    static const ct_place default_action;
    const action_change *now = change_before(changes, process, signo, changes->count, NULL);
    ct_text_add(table, "  %-8s ", ct_signal_name(signo).text);
    add_handler(table, now ? &now->handler : &default_action);
    if (now && now->handler.pc) {
        const action_change *replaced =
            change_before(changes, process, signo, (size_t)(now - changes->items), now);
        ct_text_add(table, "  [");
        add_flags(table, now->flags);
        ct_text_add(table, "]  replaced ");
        add_handler(table, replaced ? &replaced->handler : &default_action);
    }
    ct_text_add(table, "\n");
}

static void name_handlers(ct_observation *seen, const action_changes *changes) {
    ct_place **places = calloc(changes->count + 1, sizeof(ct_place *));
    for (size_t i = 0; places && i < changes->count; i++)
        places[i] = &changes->items[i].handler;
    if (places)
        ct_annotate_these(seen, places, changes->count);
    free(places);
}

static bool at_once(const ct_observation *seen, const ct_event *event) {
    (void)seen, (void)event;
    return true;
}

/* A program is ready only when a fault goes in, so the subject gets one, which is never delivered.
 */
static void run_until_ready(const ct_settings *settings, ct_trial trial, ct_trial_result *result) {
    const ct_crasher sent = ct_sent_signal(SIGSEGV);
    trial.crasher = &sent;
    trial.until = at_once;
    trial.claims.judge = ct_judge_nothing_more;
    trial = ct_trial_with(settings, trial);
    ct_trial_run(&trial, result);
}

static void survey_handlers(const ct_settings *settings, size_t job, ct_text *table) {
    (void)job;
    action_changes changes = {0};
    ct_trial_result result = {0};
    const ct_subscriber follower = {&changes, .on_stop = note_change, .wants_syscalls = always};
    run_until_ready(settings, (ct_trial){.plan.needs_tracer = true, .subscribers = {follower}},
                    &result);
    if (!result.seen.ready || result.judgement.verdict == CT_ERRED) {
        ct_text_add(table, "The handlers cannot be listed: %s\n",
                    ct_text_string(&result.judgement.reason));
    } else {
        const ct_story *story = result.seen.first_story;
        pid_t process = story ? story->process : result.seen.child;
        name_handlers(&result.seen, &changes);
        ct_text_add(table, "Who handles each signal:\n");
        for (size_t i = 0; i < CT_FAULT_SIGNAL_COUNT; i++)
            add_row(table, &changes, process, ct_fault_signals[i]);
        add_row(table, &changes, process, SIGUSR2);
    }
    free(changes.items);
    ct_trial_result_free(&result);
}

static void survey_for_none(const ct_settings *settings, size_t job, ct_text *answer) {
    ct_trial_result result = {0};
    (void)job;
    run_until_ready(settings, (ct_trial){0}, &result);
    if (result.seen.ready && !result.seen.facts.has_handler)
        ct_text_add(answer, "none");
    ct_trial_result_free(&result);
}

typedef struct {
    uint64_t handled;
    ct_speaker speaker;
    short is_planted;
    short startup_mattered;
} census;

/* Another signal's fault might go into another process of the tree, so theirs count too. */
static void note_handled(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    census *count = self->context;
    if (event->kind != CT_EVENT_READY)
        return;
    CT_EACH_THREAD (thread, &stop->session->threads)
        count->handled |= count->is_planted ? 0 : ct_task_status(thread->id, "SigCgt", 16);
    for (size_t i = 0; count->is_planted && i < CT_FAULT_SIGNAL_COUNT; i++)
        if (ct_has_own_handler(stop, ct_fault_signals[i]))
            count->handled |= ct_signal_bit(ct_fault_signals[i]);
}

/* One runtime installs a handler only over the default action, and another only over a handler. */
static void take_census(const ct_settings *settings, size_t job, ct_text *answer) {
    census count = {.is_planted = job > 0};
    ct_trial_result result = {0};
    const ct_subscriber looker = {&count, .on_event = note_handled};
    run_until_ready(settings,
                    (ct_trial){.previous = job ? &ct_planted_action : &ct_default_action,
                               .plan.stop_at_ready = true,
                               .subscribers = {looker}},
                    &result);
    count.speaker = result.seen.speaker;
    count.startup_mattered = result.seen.startup_mattered;
    if (result.seen.first_story && result.judgement.verdict == CT_PASSED)
        ct_text_append(answer, &count, sizeof count);
    ct_trial_result_free(&result);
}

typedef struct {
    ct_settings settings;
    void (*survey)(const ct_settings *settings, size_t job, ct_text *table);
    ct_text *table;
} errand;

static void work(void *context, size_t job, const int *channel, ct_text *result) {
    ct_settings *settings = &((errand *)context)->settings;
    settings->cancel_fd = channel;
    ((errand *)context)->survey(settings, job, result);
}

static void done(void *context, size_t job, const ct_text *result) {
    (void)job;
    ct_text_append(((errand *)context)->table, result->data, result->size);
}

static void lost(void *context, size_t job, const char *why) {
    (void)job;
    ct_text_add(((errand *)context)->table, "The handlers cannot be listed: %s\n", why);
}

/* In workers, as cases are, which clean up after the subject however the command ends. */
static void run_errand(errand self, size_t jobs, size_t width) {
    const ct_pool pool = {jobs, width, &self, work, done, .lost = lost};
    ct_pool_end_by(ct_pool_run(&pool));
}

void ct_survey_handlers(const ct_settings *settings, ct_text *table) {
    run_errand((errand){*settings, survey_handlers, table}, 1, 1);
}

bool ct_survey_finds_no_handler(const ct_settings *settings) {
    ct_text answer = {0};
    run_errand((errand){*settings, survey_for_none, &answer}, 1, 1);
    bool has_none = strcmp(ct_text_string(&answer), "none") == 0;
    ct_text_free(&answer);
    return has_none;
}

void ct_survey_program(ct_settings *settings, size_t width) {
    census counts[2];
    ct_text answers = {0};
    run_errand((errand){*settings, take_census, &answers}, CT_COUNT(counts), width);
    if (answers.size == sizeof counts) {
        memcpy(counts, answers.data, sizeof counts);
        settings->unhandled = ~(counts[0].handled | counts[1].handled);
        settings->subject.ignores_startup =
            !counts[0].startup_mattered && !counts[1].startup_mattered;
        if (counts[0].speaker == counts[1].speaker)
            settings->subject.ready.speaker = counts[0].speaker;
    }
    ct_text_free(&answers);
}
