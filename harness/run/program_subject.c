#include "run/subject.h"

#include "arch/planted.h"
#include "judge/describe.h"
#include "observe/child/child.h"
#include "observe/places.h"
#include "observe/program/stubs.h"
#include "observe/subscribers/subscribers.h"
#include "run/clause_watch.h"
#include "run/folders.h"
#include "run/steering.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/resource.h>

static _Noreturn void give_up(const char *what, const char *name) {
    char remark[CT_REMARK_SIZE];
    (void)snprintf(remark, sizeof remark, "cannot %s %.900s: %s", what, name, strerror(errno));
    ct_child_escape(remark);
}

/* From a scratch folder, a suite has no other way to reach the files beside it. */
static void name_origin(const ct_command *command) {
    char origin[PATH_MAX];
    if (realpath(command->folder ? command->folder : ".", origin))
        setenv("CRASHTEST_ORIGIN", origin, 1);
}

static _Noreturn void be_the_program(const ct_trial *trial, const char *path, const char *folder) {
    const ct_command *command = &trial->subject->command;
    if (command->scratch)
        name_origin(command);
    ct_take_input(trial->claims.clauses, command->folder);
    if (folder && chdir(folder) != 0)
        give_up("enter", folder);
    if (folder)
        setenv("PWD", getcwd(NULL, 0), 1);
    for (char *const *setting = command->environment; setting && *setting; setting++)
        putenv(*setting);
    if (!trial->crasher)
        ct_child_ready();
    /* In another folder, a program that finds its files from its own name needs the whole path. */
    char **words = (char **)command->words;
    if (command->scratch && strchr(words[0], '/'))
        words[0] = (char *)path;
    execv(path, words);
    give_up("run", path);
}

static void explain_unreadiness(const ct_readiness *ready, ct_observation *seen) {
    ct_text why = {0};
    ct_text_add(&why, "the fault never went in: the program ");
    ct_describe_end(&why, seen, seen->end);
    ct_text_add(&why, " before it was ready");
    if (seen->end.how == CT_END_TIMEOUT && ready->kind == CT_READY_QUIET)
        ct_text_add(&why, ". One that never rests needs --ready with a marker or a symbol");
    else if (seen->end.how == CT_END_TIMEOUT && ready->kind != CT_READY_SYMBOL)
        ct_text_add(&why, ". Its %s is a pipe, so it may have to flush the marker",
                    ct_ready_kind_name(ready->kind));
    ct_observation_fail(seen, why.failed ? "out of memory" : why.data, 0);
    ct_text_free(&why);
}

/* A limit that the program inherited from us is our shortage, and no death of its own. */
static void note_errors(const ct_subject *subject, ct_observation *seen) {
    struct rlimit limit;
    if (seen->end.how == CT_END_ESCAPED)
        ct_observation_fail(seen, seen->remark, 0);
    else if (seen->end.how == CT_END_KILLED && seen->end.value == SIGXFSZ &&
             getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        ct_observation_fail(seen, "the program met the limit on file size", EFBIG);
    else if (!seen->ready && !seen->tracer_obstacle)
        explain_unreadiness(&subject->ready, seen);
}

static void give_imports(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    if (event->kind == CT_EVENT_READY)
        ct_subject_find(&ct_program_subject, stop, self->context,
                        stop->session->mailbox->note.arguments);
}

/* Unlike the obstacles of a library, this one shows only once the subject runs. */
static void refuse_wrapped_handlers(const ct_subscriber *self, ct_stop *stop,
                                    const ct_event *event) {
    (void)self;
    if (event->kind == CT_EVENT_READY)
        ct_subject_has_bare_signals(&ct_program_subject, stop);
}

static void subscribe(const ct_program_plan *program, ct_subscribers *subscribers) {
    ct_subscribe(subscribers, ct_program_lifetime(program));
    if (program->crasher) {
        ct_subscribe(subscribers, (program->injector ? program->injector : ct_injector)(program));
        ct_subscribe(subscribers, ct_deadlock_prover());
    }
    if (program->crasher && program->crasher->imports)
        ct_subscribe(subscribers,
                     (ct_subscriber){(void *)program->crasher->imports, .on_event = give_imports});
    if (program->previous && program->previous->sa_sigaction == ct_planted_handler)
        ct_subscribe(subscribers, ct_planted_handler_recorder());
}

static bool observe(const ct_trial *trial, ct_plan *plan, ct_subscribers *subscribers,
                    ct_observation *seen) {
    const ct_subject *subject = trial->subject;
    const ct_command *command = &subject->command;
    ct_program_plan program = subject->program ? *subject->program : (ct_program_plan){0};
    program.ready = subject->ready;
    program.crasher = trial->crasher;
    program.repeats = trial->repeats;
    program.signo = trial->signo;
    program.previous = trial->previous;
    subscribe(&program, subscribers);
    if (trial->needs & CT_NEEDS_BARE_SIGNALS)
        ct_subscribe_first(subscribers, (ct_subscriber){.on_event = refuse_wrapped_handlers});
    plan->ignores_startup = subject->ignores_startup;
    plan->needs_tracer = plan->whole_tree = plan->judges_recoveries = true;

    ct_text path = {0};
    ct_text own_scratch = {0};
    int error = command->scratch && !subject->scratch ? ct_folder_make_scratch(&own_scratch) : 0;
    const char *scratch = subject->scratch ? subject->scratch : own_scratch.data;
    if (error)
        ct_observation_fail(seen, "cannot make a scratch folder", error);
    else if ((error = ct_command_locate(command, command->words[0], &path)))
        ct_observation_fail(seen, command->words[0], error);
    else if (ct_observe_fork(plan, subscribers, seen))
        be_the_program(trial, path.data, command->scratch ? scratch : command->folder);
    note_errors(subject, seen);
    if (path.data && own_scratch.data)
        ct_folder_remove(own_scratch.data);
    ct_text_free(&own_scratch);
    ct_text_free(&path);
    return false;
}

static const char *obstacle(const ct_trial *trial) {
    if (trial->needs & CT_NEEDS_INSTALLER)
        return "a program has no install function to call, so this check needs --handler";
    return trial->set_up || trial->body
               ? "this check runs code of its own beside the subject, so it needs --handler"
               : NULL;
}

static void resolve(ct_stop *stop, ct_function_search search) {
    ct_stop_find_functions(stop, 0, search);
}

static void note_hook(void *context, size_t name, uintptr_t address) {
    uintptr_t *found = context;
    (void)name;
    *found = *found && *found != address ? UINTPTR_MAX : address;
}

static uintptr_t find_hook(const ct_subject *subject, ct_stop *stop, ct_hook hook) {
    uintptr_t found = 0;
    resolve(stop, (ct_function_search){&subject->hooks[hook], 1, note_hook, &found, false});
    if (found && found != UINTPTR_MAX)
        return found;
    char why[200];
    (void)snprintf(why, sizeof why, "the program has %s function named %.120s",
                   found ? "more than one" : "no", subject->hooks[hook]);
    ct_session_fail(stop->session, why, 0);
    return 0;
}

const ct_subject_type ct_program_subject = {
    obstacle, observe, resolve, ct_stubs_locate, .starts_slowly = true, .find_hook = find_hook};
