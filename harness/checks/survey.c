#include "checks/survey.h"

#include "checks/attempts.h"
#include "inspect/signals.h"
#include "judge/rules.h"
#include "observation/annotate.h"
#include "observe/child/child.h"
#include "observe/pool.h"

#include <inttypes.h>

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
static const ct_action_change *change_before(const ct_observation *seen, pid_t process, int signo,
                                             size_t end, const ct_action_change *other_than) {
    while (end-- > 0) {
        const ct_action_change *change = &seen->actions.items[end];
        if (change->signo == signo && change->process == process &&
            !(other_than && other_than->handler.pc == change->handler.pc))
            return change;
    }
    return NULL;
}

static void add_row(ct_text *table, const ct_observation *seen, pid_t process, int signo) {
    static const ct_place default_action;
    const ct_action_change *now = change_before(seen, process, signo, seen->actions.count, NULL);
    ct_text_add(table, "  %-8s ", ct_signal_name(signo).text);
    add_handler(table, now ? &now->handler : &default_action);
    if (now && now->handler.pc) {
        const ct_action_change *replaced =
            change_before(seen, process, signo, (size_t)(now - seen->actions.items), now);
        ct_text_add(table, "  [");
        add_flags(table, now->flags);
        ct_text_add(table, "]  replaced ");
        add_handler(table, replaced ? &replaced->handler : &default_action);
    }
    ct_text_add(table, "\n");
}

static void name_handlers(ct_observation *seen) {
    ct_place **places = calloc(seen->actions.count + 1, sizeof(ct_place *));
    for (size_t i = 0; places && i < seen->actions.count; i++)
        places[i] = &seen->actions.items[i].handler;
    if (places)
        ct_annotate_these(seen, places, seen->actions.count);
    free(places);
}

static void stop_at_once(void *context, const ct_event *event, ct_stop *stop) {
    (void)context, (void)event;
    ct_stop_finish(stop);
}

static void survey_handlers(const ct_settings *settings, ct_text *table) {
    /* A program is ready only when a fault goes in, so it gets one, which is never delivered. */
    const ct_crasher sent = ct_sent_signal(SIGSEGV);
    const ct_case survey = {.signo = SIGSEGV};
    ct_trial trial = {.of = &survey,
                      .settings = settings,
                      .crasher = &sent,
                      .follows_actions = true,
                      .driver = stop_at_once};
    ct_trial_run(&trial);
    ct_judgement trouble = {0};
    if (ct_judge_start(&trial.seen, &trouble)) {
        ct_text_add(table, "The handlers cannot be listed: %s\n", ct_text_string(&trouble.reason));
    } else {
        const ct_event *fault = ct_first_fault(&trial.seen);
        pid_t process = fault ? fault->process : trial.seen.child;
        name_handlers(&trial.seen);
        ct_text_add(table, "Who handles each signal:\n");
        for (size_t i = 0; i < CT_FAULT_SIGNAL_COUNT; i++)
            add_row(table, &trial.seen, process, ct_fault_signals[i]);
        add_row(table, &trial.seen, process, SIGUSR2);
    }
    ct_text_free(&trouble.reason);
    ct_observation_free(&trial.seen);
}

/* In the child of a library. The handler of SIGXFSZ is the command's own. */
static void note_any_handler(const ct_trial *trial) {
    (void)trial;
    struct sigaction action;
    for (int signo = 1; signo < NSIG; signo++)
        if (signo != SIGXFSZ && sigaction(signo, NULL, &action) == 0)
            ct_child_facts()->has_handler |= (uintptr_t)action.sa_handler > (uintptr_t)SIG_IGN;
}

/* Of a program. The C library keeps signals 32 and 33 for itself. */
static void read_caught_signals(void *context, const ct_event *event, ct_stop *stop) {
    ct_text path = {0};
    ct_text status = {0};
    ct_text_add(&path, "/proc/%d/status", event->thread);
    ct_text_add_file(&status, ct_text_string(&path));
    const char *caught = strstr(ct_text_string(&status), "\nSigCgt:");
    if (caught && !(strtoull(caught + strlen("\nSigCgt:"), NULL, 16) & ~(3ULL << 31)))
        *(bool *)((ct_trial *)context)->of->data = true;
    ct_text_free(&path);
    ct_text_free(&status);
    ct_stop_finish(stop);
}

static void survey_for_none(const ct_settings *settings, ct_text *answer) {
    bool has_none = false;
    const ct_crasher sent = ct_sent_signal(SIGSEGV);
    const ct_case survey = {.signo = SIGSEGV, .data = &has_none};
    ct_trial trial = {.of = &survey, .settings = settings};
    if (settings->subject.command.words) {
        trial.crasher = &sent;
        trial.driver = read_caught_signals;
    } else {
        trial.after_install = note_any_handler;
    }
    ct_trial_run(&trial);
    if (has_none || (trial.after_install && trial.seen.ready && !trial.seen.facts.has_handler))
        ct_text_add(answer, "none");
    ct_observation_free(&trial.seen);
}

typedef struct {
    ct_settings settings;
    void (*survey)(const ct_settings *settings, ct_text *table);
    ct_text *table;
} errand;

static void work(void *context, size_t job, const int *channel, ct_text *result) {
    (void)job;
    ct_settings *settings = &((errand *)context)->settings;
    settings->cancel_fd = channel;
    ((errand *)context)->survey(settings, result);
}

static void done(void *context, size_t job, const ct_text *result) {
    (void)job;
    ct_text_append(((errand *)context)->table, result->data, result->size);
}

static void lost(void *context, size_t job, const char *why) {
    (void)job;
    ct_text_add(((errand *)context)->table, "The handlers cannot be listed: %s\n", why);
}

/* In a worker, as a case is, which cleans up after the subject however the command ends. */
static void run_errand(errand self) {
    const ct_pool pool = {
        .job_count = 1, .width = 1, .context = &self, .work = work, .done = done, .lost = lost};
    ct_pool_end_by(ct_pool_run(&pool));
}

void ct_survey_handlers(const ct_settings *settings, ct_text *table) {
    run_errand((errand){*settings, survey_handlers, table});
}

bool ct_survey_finds_no_handler(const ct_settings *settings) {
    ct_text answer = {0};
    run_errand((errand){*settings, survey_for_none, &answer});
    bool has_none = strcmp(ct_text_string(&answer), "none") == 0;
    ct_text_free(&answer);
    return has_none;
}
