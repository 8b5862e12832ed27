/* Following a stopped thread's callers with libdw. Unlike libunwind 1.6, it finds the unwind data
 * of executables that lld or `gcc -static` linked, of deleted files and of the vDSO. */
#ifndef CT_INSPECT_CALLERS_H
#define CT_INSPECT_CALLERS_H

#include "base/text.h"
#include "inspect/registers.h"
#include "inspect/symbols.h"

typedef struct {
    uintptr_t pc;
    bool is_return_address; /* so the frame's own instruction is the one before it */
    bool is_signal_frame;
} ct_frame;

/* After a call through a bad pointer there is no unwind data at the PC, but the caller has some.
 * Moves the registers back into that call, and returns its return address. */
uintptr_t ct_callers_undo_bad_call(ct_registers *registers, pid_t thread);

/* What is kept from one walk to the next. All zeroes is a valid start. */
typedef struct {
    ct_symbols *symbols;
    ct_text code_map; /* the executable mappings of files, when those were opened */
} ct_callers;

void ct_callers_free(ct_callers *callers);

typedef enum {
    CT_FRAME_UNKNOWN,   /* code without unwind data is in the way */
    CT_FRAME_LIVE,      /* the thread's calls lead back to it */
    CT_FRAME_DEAD,      /* they lead past it */
    CT_FRAME_ELSEWHERE, /* they all lie below it, so it is on another stack */
    CT_FRAME_SHORTAGE,  /* we ran out of memory or descriptors, and errno says which */
} ct_frame_presence;

/* Looks for the frame that keeps `return_address` at `slot`, which is above the stack pointer. */
ct_frame_presence ct_callers_find(ct_callers *callers, pid_t thread, const ct_registers *registers,
                                  uintptr_t slot, uintptr_t return_address);

/* Fills in the innermost frames, from that of the registers' own PC on, and returns how many. */
size_t ct_callers_list(pid_t thread, const ct_registers *registers, ct_frame *frames,
                       size_t capacity);

#endif
