/* What happened to a child, as plain data. Observers write it; the judge and the reports read it.
 */
#ifndef CT_OBSERVATION_OBSERVATION_H
#define CT_OBSERVATION_OBSERVATION_H

#include "base/array.h"
#include "crashers/catalogue.h"
#include "inspect/instruction.h"
#include "inspect/marking.h"
#include "inspect/sanitizers/findings.h"
#include "inspect/symbols.h"
#include "observation/output.h"

#include <sys/types.h>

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

typedef enum {
    CT_END_UNKNOWN,
    CT_END_EXITED,     /* value: the status */
    CT_END_KILLED,     /* value: the signal */
    CT_END_RETURNED,   /* the body returned */
    CT_END_ESCAPED,    /* the body was left some other way; the observation's remark says how */
    CT_END_TIMEOUT,    /* value: the limit in milliseconds */
    CT_END_FAULT_LOOP, /* value: the signal */
    CT_END_RECURSION,  /* value: the signal */
    CT_END_FINISHED,   /* the check had seen enough, and ended the child */
    CT_END_AT_FINDING, /* a sanitizer was about to end the child, and we did so first */
} ct_ending;

typedef struct {
    ct_ending how;
    int value;
} ct_end;

/* An address in the child's code. */
typedef struct {
    uintptr_t pc;
    bool is_after;     /* the instruction meant is the one before, as with a return address */
    uint16_t map;      /* 1 + an index into the observation's maps, or 0 for this process's own */
    ct_location where; /* empty until annotated */
} ct_place;

/* Serial numbers start at 1, so 0 means none. */
typedef struct {
    ct_event_kind kind;
    uint32_t serial;
    uint32_t fault;  /* the fault being handled; for a fault, itself */
    uint32_t root;   /* the fault that began it all: repeats, re-raises and aborts share one */
    uint32_t within; /* FAULT: the fault whose handler was running */
    pid_t process;
    pid_t thread;
    int signo;
    int code;          /* FAULT, CHAINED */
    uintptr_t address; /* FAULT, CHAINED */
    uintptr_t sp;
    ct_place at;      /* CHAINED: the PC in the context that it was given */
    ct_place caller;  /* CALL, and a FAULT that is a bad jump */
    uint64_t mask;    /* CHAINED: the blocked signals; signal n is bit n - 1 */
    bool has_info;    /* CHAINED: its second argument pointed at a siginfo of this signal */
    ct_end end;       /* EXITING, END */
    size_t finding;   /* FINDING: its index */
    const char *text; /* CHANGE */
    uint8_t byte_count;
    uint8_t bytes[CT_INSTRUCTION_MAX]; /* FAULT: from the start of the faulting instruction */
    ct_instruction instruction;        /* FAULT: empty until annotated */
    ct_marking marking;                /* FAULT: unknown unless a driver asked */
} ct_event;

enum { CT_BACKTRACE_DEPTH = 64 };

typedef struct {
    uint32_t event; /* the serial of the event at which it was taken */
    size_t count;
    ct_place frames[CT_BACKTRACE_DEPTH];
    bool is_signal_frame[CT_BACKTRACE_DEPTH];
} ct_backtrace;

/* What a child reports about itself, where looking from outside would cost more. */
typedef struct {
    int has_handler; /* the subject has one for the signal under test */
    int survived;    /* how many times the crasher has come back */
} ct_child_report;

/* A call of sigaction. */
typedef struct {
    pid_t process;
    int signo; /* 0 if an exec has undone it */
    unsigned flags;
    ct_place handler;
} ct_action_change;

/* What the recorder could not see in this run. */
enum {
    CT_UNSEEN_FIRST_FAULT = 1,
    CT_UNSEEN_LATER_FAULTS = 2,
    CT_UNSEEN_CALLS = 4, /* of one handler by another */
    CT_UNSEEN_EXACT_PC = 8,
    CT_UNSEEN_OWN_COURSE = 16, /* what the child would have done without the recorder in it */
};

/* When LeakSanitizer looks at a child whose body has returned. At exit it always does. */
typedef enum { CT_LEAKS_ONLY_AT_EXIT, CT_LEAKS_IF_HEAP_CHANGED, CT_LEAKS_ALWAYS } ct_leak_check;

enum { CT_REMARK_SIZE = 1024 };

/* All zeroes is the empty observation. */
typedef struct {
    CT_ARRAY(ct_event) events; /* a long timeline loses its middle; serials show the gaps */
    uint32_t last_serial;
    CT_ARRAY(ct_backtrace) backtraces;
    CT_ARRAY(ct_text) maps;
    CT_ARRAY(char *) strings; /* what the locations point at */
    ct_output out;
    ct_output err;
    ct_findings findings;
    const char *findings_missed; /* why some may not have been seen, or NULL */
    ct_leaks inherited_leaks;    /* those of a host with threads, if the child reported any leak */
    CT_ARRAY(ct_action_change) actions; /* during set-up, if the plan asks for them */
    bool is_program;
    bool ready_symbol_exists;
    uintptr_t stubs;             /* where ct_stubs_start was copied to in a program, or 0 */
    bool is_deadlocked;          /* so a timeout came early */
    const char *tracer_obstacle; /* why the tracer was not used, or NULL if it was */
    bool is_recorded;            /* the recorder ran in its place */
    unsigned unseen;             /* CT_UNSEEN_* */
    int exit_argument;           /* of an exit that a sanitizer then cut short, or -1 */
    pid_t child;
    bool ready;
    bool returned;
    ct_end end;         /* the child's own */
    ct_crash_note note; /* from the crasher, if one ran */
    ct_child_report facts;
    char remark[CT_REMARK_SIZE]; /* from the child: why its set-up gave up, or how it left the body
                                  */
    char error[256]; /* why the harness itself could not go on; nothing else counts then */
} ct_observation;

void ct_observation_free(ct_observation *seen);

/* Records the first failure of the harness itself. `error` is an errno value, or 0. */
void ct_observation_fail(ct_observation *seen, const char *what, int error);

/* Gives the event its serial and adds a copy. Returns false when memory runs out. */
bool ct_observation_add(ct_observation *seen, ct_event *event);

/* Returns a copy that lasts as long as the observation, or NULL. */
const char *ct_observation_keep(ct_observation *seen, const char *string, size_t size);

/* The queries return NULL if there is no such event. */
const ct_event *ct_event_by_serial(const ct_observation *seen, uint32_t serial);

/* The first event of that kind in the handling of this very fault. */
const ct_event *ct_event_of_fault(const ct_observation *seen, const ct_event *fault,
                                  ct_event_kind kind);

/* The next event of that kind after `previous`, or the first if `previous` is NULL. */
const ct_event *ct_event_next(const ct_observation *seen, const ct_event *previous,
                              ct_event_kind kind);

const ct_event *ct_last_event(const ct_observation *seen, ct_event_kind kind);

const ct_event *ct_end_of_process(const ct_observation *seen, pid_t process);

/* The fault that led to the end: the one never recovered from, and not its handler's re-raise. */
const ct_event *ct_fatal_fault(const ct_observation *seen);

/* The last return of a handler to the code that took this fault. */
const ct_event *ct_last_resume(const ct_observation *seen, const ct_event *fault);

/* Resumes from the faults that a handler takes while it runs are the handler's own business. */
bool ct_returns_to_faulting_code(const ct_observation *seen, const ct_event *fault,
                                 const ct_event *event);

/* The first fault after set-up. */
const ct_event *ct_first_fault(const ct_observation *seen);

/* Where it happened; for a bad jump, where that came from. */
const ct_place *ct_fault_place(const ct_event *fault);

/* Whether the processor could not even fetch the instruction, as after a call of NULL. */
bool ct_fault_is_bad_jump(const ct_event *fault);

/* Whether the fault's address lies by the stack pointer. */
bool ct_fault_is_stack_overflow(const ct_event *fault);

/* Where execution goes on if the faulting instruction is skipped, or 0 if that is not known. The
 * instruction must have been annotated. */
uintptr_t ct_fault_next_pc(const ct_event *fault);

#endif
