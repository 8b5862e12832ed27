/* The catalogue: every crasher, with the fault that it promises. */
#ifndef CT_CRASHERS_CATALOGUE_H
#define CT_CRASHERS_CATALOGUE_H

#include <stddef.h>
#include <stdint.h>

typedef enum {
    CT_ADDRESS_UNSPECIFIED, /* si_addr means nothing for this signal */
    CT_ADDRESS_NULL,
    CT_ADDRESS_PC,
    CT_ADDRESS_TARGET,  /* the target in the crasher's note */
    CT_ADDRESS_NEAR_SP, /* within CT_NEAR_SP_BYTES of the stack pointer */
} ct_address_promise;

enum { CT_NEAR_SP_BYTES = 4096 };

typedef enum {
    CT_PC_AT,      /* on the faulting instruction, between the crasher's markers */
    CT_PC_AFTER,   /* just past the trapping instruction, which is between them */
    CT_PC_ADDRESS, /* the fetch itself faulted, so the PC equals si_addr */
    CT_PC_IN_LIBC, /* the C library sends the signal */
} ct_pc_promise;

typedef struct {
    const char *name; /* "null-write"; its mode follows from the signal */
    const char *summary;
    void (*crash)(void);
    int signo;
    int code;
    ct_address_promise address;
    ct_pc_promise pc;
    /* The machine code of this crasher alone, for CT_PC_AT and CT_PC_AFTER. */
    const char *code_start;
    const char *code_end;
    const char *stub;           /* the same fault for another program */
    const char *twin_stub;      /* and by another instruction, if handlers step over it; or NULL */
    const char *const *imports; /* the C library's functions that it needs, then NULL; or NULL */
    const char *(*obstacle)(void); /* see ct_crasher_obstacle; it may be NULL */
} ct_crasher;

/* The first so many are cases. After them come any that are only known by name, and an empty row.
 */
extern const ct_crasher ct_crashers[];
extern const size_t ct_crasher_count;

/* The stubs lie between these, and work wherever that whole range is copied. Each is a function of
 * the signal's number and of its imports. If it survives, it goes to ct_stubs_end, where the
 * original has a return. Its target, if it has one, is in its first argument's register when it
 * faults. For CT_PC_AT and CT_PC_AFTER, it faults in the first marked region after its entry. */
extern const char ct_stubs_start[], ct_stubs_end[], ct_stubs_after_return[];

enum { CT_STUB_ARGUMENTS = 4 }; /* after the signal's number */

/* Not a crasher: given (signo, f, a, g, b), it calls f(a), and then g(b, 0) unless g is NULL. */
extern const char ct_stub_calls[];

/* Not a crasher: sends the signal, as kill does. */
extern const char ct_stub_kill[];

/* Returns the crasher of that name, or NULL. */
const ct_crasher *ct_crasher_find(const char *name);

/* Why this processor cannot raise the fault, where that is known without trying; or NULL. */
const char *ct_crasher_obstacle(const ct_crasher *crasher);

/* What only the running crasher knows. */
typedef struct {
    uintptr_t target;   /* the address that it is about to touch */
    char obstacle[160]; /* why this machine or build cannot raise the fault; it then returns */
    int error;          /* the errno value behind the obstacle, or 0 */
    uintptr_t arguments[CT_STUB_ARGUMENTS]; /* for a stub, from whoever has it run */
} ct_crash_note;

/* Where crashers write their note. It is never NULL. An observed child points it at memory that it
 * shares with its parent. */
extern ct_crash_note *ct_crash_note_sink;

#endif
