/* The subjects that the command can be given: a library, a program, or crashtest's own handlers. */
#ifndef CT_RUN_SUBJECT_H
#define CT_RUN_SUBJECT_H

#include "observe/program/program.h"
#include "run/command.h"
#include "run/trial.h"

/* All zeroes means crashtest's own handlers. */
struct ct_subject {
    const char *library;
    const char *symbol;
    const char *hooks[CT_HOOK_COUNT]; /* their names, or NULL */
    ct_command command;
    ct_readiness ready;             /* of the command */
    bool ignores_startup;           /* see ct_plan */
    const char *scratch;            /* the folder that was made for it, or NULL to have one made */
    const ct_program_plan *program; /* what else a scenario wants of its run, or NULL */
};

static inline bool ct_subject_is_named(const ct_subject *subject) {
    return subject->library || subject->command.words;
}

/* crashtest's own handlers have every one. */
static inline bool ct_subject_has_hook(const ct_subject *subject, ct_hook hook) {
    return subject->hooks[hook] || !ct_subject_is_named(subject);
}

/* A copy of this process, which loads the library and calls its install function. */
extern const ct_subject_type ct_library_subject;

/* An unmodified program, into which the crasher is injected. With none it is to crash by itself. */
extern const ct_subject_type ct_program_subject;

/* For `previous`. The planted one has SA_SIGINFO. */
extern const struct sigaction ct_default_action, ct_planted_action;

/* In a child: returns the subject's function. If it cannot, it escapes with the loader's message.
 */
void (*ct_subject_load(const ct_subject *subject))(void);

/* Tries that in a child. Returns false, with the loader's message, if it is refused. */
bool ct_subject_is_loadable(const ct_subject *subject, int timeout_ms, ct_text *message);

/* In a child: runs a crasher's stub where it lies. */
void ct_call_stub(const ct_crasher *crasher);

#endif
