/* What happened to a child, as plain data. Observers write it; judges and reports read it. */
#ifndef CT_OBSERVATION_OBSERVATION_H
#define CT_OBSERVATION_OBSERVATION_H

#include "crashers/catalogue.h"
#include "inspect/sanitizers/findings.h"
#include "observation/output.h"
#include "observation/story.h"

#include <signal.h>

/* A run of the handler that was planted as the previous action, and what it was given. */
typedef struct {
    uint32_t serial;
    uint32_t fault; /* the serial of the one being handled, or 0 */
    pid_t process;
    pid_t thread;
    int signo;
    bool has_info; /* its second argument pointed at a siginfo of this signal */
    int code;
    uintptr_t address;
    uintptr_t context_pc;
    uint64_t mask; /* the blocked signals; signal n is bit n - 1 */
} ct_chained;

typedef enum {
    CT_EVENT_READY,   /* set-up is over */
    CT_EVENT_CHANGE,  /* the harness changed something in a program */
    CT_EVENT_FAULT,   /* a signal is about to be delivered */
    CT_EVENT_IGNORED, /* its action was to ignore it */
    CT_EVENT_HANDLER, /* the kernel entered a handler */
    CT_EVENT_CALL,    /* a handler reached a watched function */
    CT_EVENT_CHAINED, /* the planted previous handler ran */
    CT_EVENT_RESUMED, /* the handler returned */
    CT_EVENT_LEFT,    /* the handler was left without returning, as by siglongjmp */
    CT_EVENT_FINDING, /* a sanitizer began a report */
    CT_EVENT_EXITING, /* a thread asked to end its process */
    CT_EVENT_STUCK,   /* where a thread was when time ran out */
    CT_EVENT_END,
} ct_event_kind;

/* One step of a run, as subscribers are told it and as the timeline shows it. */
typedef struct {
    ct_event_kind kind;
    uint32_t serial;
    pid_t process;
    pid_t thread;
    ct_place at;
    const ct_fault *fault;     /* FAULT, IGNORED, HANDLER, RESUMED, LEFT */
    const ct_call *call;       /* CALL */
    const ct_chained *chained; /* CHAINED */
    int signo;                 /* the signal being handled, or 0 */
    ct_end end;                /* EXITING, END */
    size_t finding;            /* FINDING: its index */
    const char *text;          /* CHANGE */
} ct_event;

enum { CT_BACKTRACE_DEPTH = 64 };

/* The last of the callers, where there were too many to walk. */
#define CT_MORE_CALLERS "...\n"

typedef struct {
    uint32_t event; /* the serial of the event at which it was taken */
    size_t count;
    ct_place frames[CT_BACKTRACE_DEPTH];
    bool is_signal_frame[CT_BACKTRACE_DEPTH];
} ct_backtrace;

/* What a child reports about itself, where looking from outside would cost more. */
typedef struct {
    int is_built_in;     /* the handlers are crashtest's own */
    int has_handler;     /* the subject has one for the signal under test */
    int is_left_blocked; /* that signal, by the install */
    int survived;        /* how many times the crasher has come back */
    int died_in_cmocka;  /* cmocka's fault handler ran, in place of the default action */
} ct_child_report;

/* What could not be seen in this run. All but the last two are limits of the recorder. */
enum {
    CT_UNSEEN_FIRST_FAULT = 1,
    CT_UNSEEN_LATER_FAULTS = 2,
    CT_UNSEEN_CALLS = 4, /* of one handler by another */
    CT_UNSEEN_EXACT_PC = 8,
    CT_UNSEEN_OWN_COURSE = 16,       /* what the child would have done without the recorder in it */
    CT_UNSEEN_DEATH_IN_HANDLER = 32, /* what raised the signal that killed it there */
    CT_UNSEEN_MEMORY = 64,           /* the process is not dumpable, or there is no /proc */
    CT_UNSEEN_WHILE_LENT = 128,      /* a thread ran on under another tracer */
};

#define CT_CANNOT_READ                                                                             \
    "crashtest cannot read the process: it is not dumpable, or /proc is not mounted"

/* When LeakSanitizer looks at a child whose body has returned. At exit it always does. */
typedef enum { CT_LEAKS_ONLY_AT_EXIT, CT_LEAKS_IF_HEAP_CHANGED, CT_LEAKS_ALWAYS } ct_leak_check;

/* Who printed a program's marker, if that is a thread that another run can tell: the child's main
 * thread, or the first thread or process that it created. */
typedef enum { CT_SPEAKER_UNKNOWN, CT_SPEAKER_CHILD, CT_SPEAKER_FIRST_CREATED } ct_speaker;

enum { CT_REMARK_SIZE = 1024 };

/* All zeroes is the empty observation. */
typedef struct {
    /* In order. Of many that were recovered from, most are counted and dropped. */
    ct_story *stories;
    ct_story *first_story; /* the first that is judged; those before it belong to the set-up */
    uint64_t story_count;  /* with the dropped ones */
    uint64_t fault_count;  /* from the first story on; a re-raise is not one more */
    bool ignores_faults;   /* though the run is ready, the point from which they count is to come */
    CT_ARRAY(ct_chained) chained;
    CT_ARRAY(ct_event) events; /* those that are part of no story */
    uint32_t last_serial;
    CT_ARRAY(ct_backtrace) backtraces;
    CT_ARRAY(ct_text) maps;
    CT_ARRAY(char *) strings; /* what the locations point at */
    ct_output out;
    ct_output err;
    ct_findings findings;
    ct_text finding_callers;     /* as a fault has them, for the reports that were stopped at */
    const char *findings_missed; /* why some may not have been seen, or NULL */
    ct_leaks inherited_leaks;    /* those of a host with threads, if the child reported any leak */

    uintptr_t stubs;             /* where ct_stubs_start was copied to in a program, or 0 */
    int blocked_signal;          /* the injected one, if its thread had it blocked */
    bool began_ignoring;         /* a program inherited SIG_IGN for the injected signal */
    int sent_signal;             /* the one that was sent in place of a fault, or 0 */
    ct_end sent_to_end;          /* of the process that it was sent to */
    const char *unmade_calls;    /* the system calls that were to fail and were never made */
    bool is_deadlocked;          /* so a timeout came early */
    const char *tracer_obstacle; /* why the tracer was not used, or NULL if it was */
    bool is_recorded;            /* the recorder ran in its place */
    unsigned unseen;             /* CT_UNSEEN_* */
    int exit_argument;           /* of an exit that a sanitizer then cut short, or -1 */
    pid_t child;
    ct_speaker speaker;
    bool startup_mattered; /* following it showed a leak checker, or a look for a debugger */
    bool ready;
    bool returned;
    ct_end end;         /* of the child, or of the one among its processes that is judged */
    ct_crash_note note; /* from the crasher, if one ran */
    ct_child_report facts;
    char remark[CT_REMARK_SIZE]; /* from the child: why it gave up, or how it left the body */
    char error[256];             /* why the harness could not go on; nothing else counts then */
} ct_observation;

/* Loops over the stories that are judged. */
#define CT_EACH_STORY(story, seen)                                                                 \
    for (const ct_story *(story) = (seen)->first_story; (story); (story) = (story)->next)

void ct_observation_free(ct_observation *seen);

/* Records the first failure of the harness itself. `error` is an errno value, or 0. */
void ct_observation_fail(ct_observation *seen, const char *what, int error);

/* Gives an event that is part of no story its serial, and adds a copy. */
void ct_observation_add(ct_observation *seen, ct_event *event);

/* Returns a copy that lasts as long as the observation, or NULL. */
const char *ct_observation_keep(ct_observation *seen, const char *string, size_t size);

void ct_story_free(ct_story *story);

/* The queries return NULL if there is no such thing. */

/* The first fault after set-up. */
const ct_fault *ct_first_fault(const ct_observation *seen);

/* The fault that led to the end: the one never recovered from, and not its handler's re-raise. */
const ct_fault *ct_fatal_fault(const ct_observation *seen);

/* Whether the story's process was killed by this signal. */
bool ct_story_is_killed_by(const ct_observation *seen, const ct_story *story, int signo);

/* Whether the parent found that the subject cannot serve the run. The note says why. */
static inline bool ct_was_given_up(const ct_observation *seen) {
    return seen->end.how == CT_END_FINISHED && !seen->first_story && seen->note.obstacle[0];
}

/* The very last one, even if it came during set-up. */
const ct_fault *ct_latest_fault(const ct_observation *seen);

/* The next of the observation's own events of that kind, or with NULL the first. */
const ct_event *ct_event_next(const ct_observation *seen, const ct_event *previous,
                              ct_event_kind kind);

#endif
