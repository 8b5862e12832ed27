/* A fault's story: the signal that began it, the signals that followed from it, and what came of
 * each. Verdicts rest on stories, and never on the timeline that is shown. */
#ifndef CT_OBSERVATION_STORY_H
#define CT_OBSERVATION_STORY_H

#include "arch/instruction.h"
#include "base/array.h"
#include "inspect/symbols/symbols.h"
#include "markers/marking.h"

#include <sys/types.h>

/* An address in the child's code. */
typedef struct {
    uintptr_t pc;
    bool is_after;     /* the instruction meant is the one before, as with a return address */
    uint16_t map;      /* 1 + an index into the observation's maps, or 0 for this process's own */
    ct_location where; /* empty until annotated */
} ct_place;

typedef enum {
    CT_END_UNKNOWN,
    CT_END_EXITED,     /* value: the status */
    CT_END_KILLED,     /* value: the signal */
    CT_END_RETURNED,   /* the body returned, or a program survived the injected fault */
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

/* What the thread did after a fault. The last two are wild jumps. */
typedef enum {
    CT_FATAL,      /* it never went on, or has not yet */
    CT_NEXT,       /* it resumed on the next instruction */
    CT_RETRY,      /* it resumed on the same instruction */
    CT_REDIRECT,   /* it resumed in other code, as when a VM throws an exception */
    CT_JUMP,       /* it left the handler without returning, as by siglongjmp */
    CT_MISCOUNTED, /* it resumed among the bytes around the faulting instruction */
    CT_NO_CODE,    /* it resumed where there is no code */
} ct_fault_outcome;

/* A resume within this distance of the fault may be a miscounted step over it. */
enum { CT_NEARBY_BYTES = 64 };

/* Where a thread was at some moment. Serials count a run's events from 1, so 0 means never. */
typedef struct {
    uint32_t serial;
    ct_place at;
    uintptr_t sp;
} ct_moment;

typedef struct ct_story ct_story;

/* One delivery of a signal. */
typedef struct {
    const ct_story *story;
    uint32_t serial;
    uint32_t within; /* the serial of the fault whose handler was running, or 0 */
    pid_t thread;
    int signo;
    int code;
    bool is_by_processor; /* not sent, queued again, or raised by a deliberate trap instruction */
    bool is_injected;     /* crashtest put it into the code at its place */
    uintptr_t address;
    uintptr_t sp;
    ct_place at;
    const char *site; /* what the user calls an injected one's function, which may have aliases */
    ct_place caller;  /* of a bad jump */
    uint8_t byte_count;
    uint8_t bytes[CT_INSTRUCTION_MAX]; /* from the start of the faulting instruction */
    ct_instruction instruction;        /* empty until annotated */
    ct_marking marking;                /* unknown unless a subscriber asked */
    const char *callers;               /* likewise: a line for each function on the stack */
    ct_moment handler;                 /* on the handler's first instruction */
    ct_fault_outcome outcome;
    ct_moment resumed; /* when the outcome was seen */
    ct_place landing;  /* of a jump, if a subscriber followed it */
} ct_fault;

/* A watched function that a handler reached. */
typedef struct {
    uint32_t serial;
    pid_t thread;
    ct_place at;
    ct_place caller;  /* none after the handler's own tail call */
    const char *name; /* that it was watched by, or NULL */
} ct_call;

struct ct_story {
    ct_story *next;
    uint64_t number; /* from 1 */
    /* The first began it. Then come its repeats, its handler's re-raise or abort, and the faults
     * nested in its handler. A long list loses some that were recovered from. */
    CT_ARRAY(ct_fault) faults;
    CT_ARRAY(ct_call) calls;
    pid_t process;
    ct_end end;           /* of that process, if it is one of several */
    bool exits;           /* a handler asked to end the process */
    bool may_have_jumped; /* a handler that counts as running may have been left */
    bool is_familiar;     /* the same instruction has faulted harmlessly before */
    bool is_provoked;     /* it began in a crasher, so the code around it is crashtest's */
    bool is_aftermath;    /* it began in the code that a provoked fault was diverted to */
    bool is_kept;         /* a verdict may need it, though it is over */
};

static inline const ct_fault *ct_story_root(const ct_story *story) {
    return &story->faults.items[0];
}

/* The last fault in the code that took the first, whose outcome is that of the whole story. Faults
 * that a handler takes while it runs are the handler's own business. */
const ct_fault *ct_story_last(const ct_story *story);

/* The last of those whose handler returned, or NULL. */
const ct_fault *ct_story_last_resume(const ct_story *story);

/* Returns NULL if the story has no fault of that serial. */
ct_fault *ct_story_find(const ct_story *story, uint32_t serial);

/* Whether a handler ran for the fault, and returned. */
bool ct_fault_was_resumed(const ct_fault *fault);

/* Whether it returned with the PC changed. */
bool ct_fault_was_moved(const ct_fault *fault);

static inline bool ct_fault_ended_wild(const ct_fault *fault) {
    return fault->outcome == CT_MISCOUNTED || fault->outcome == CT_NO_CODE;
}

/* Whether the processor could not even fetch the instruction, as after a call of NULL. */
bool ct_fault_is_bad_jump(const ct_fault *fault);

/* Whether the fault's address lies by the stack pointer. */
bool ct_fault_is_stack_overflow(const ct_fault *fault);

/* Where it happened; for a bad jump, where that came from. */
const ct_place *ct_fault_place(const ct_fault *fault);

/* Where execution goes on if the faulting instruction is skipped, or 0 if that is not known. The
 * instruction must have been decoded. */
uintptr_t ct_fault_next_pc(const ct_fault *fault);

#endif
