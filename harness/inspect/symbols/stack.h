/* Walking the stack of a stopped thread in another process. */
#ifndef CT_INSPECT_SYMBOLS_STACK_H
#define CT_INSPECT_SYMBOLS_STACK_H

#include "arch/registers.h"
#include "inspect/symbols/symbols.h"

typedef struct {
    uintptr_t pc;
    bool is_return_address; /* so the frame's own instruction is the one before it */
    bool is_signal_frame;
} ct_frame;

/* Fills in the innermost frames and returns how many. There is always the first. */
size_t ct_stack_list(pid_t thread, const ct_registers *registers, ct_frame *frames,
                     size_t capacity);

/* What is kept from one search to the next. All zeroes is a valid start. */
typedef struct {
    ct_symbols *symbols;
    ct_text code_map; /* the executable mappings of files, when those were opened */
} ct_stack_walker;

void ct_stack_walker_free(ct_stack_walker *walker);

typedef enum {
    CT_FRAME_UNKNOWN,   /* code without unwind data is in the way */
    CT_FRAME_LIVE,      /* the thread's calls lead back to it */
    CT_FRAME_DEAD,      /* they lead past it */
    CT_FRAME_ELSEWHERE, /* they all lie below it, so it is on another stack */
    CT_FRAME_SHORTAGE,  /* we ran out of memory or descriptors, and errno says which */
} ct_frame_presence;

/* Looks for the frame that keeps `return_address` at `slot`, which is above the stack pointer. */
ct_frame_presence ct_stack_find(ct_stack_walker *walker, pid_t thread,
                                const ct_registers *registers, uintptr_t slot,
                                uintptr_t return_address);

#endif
