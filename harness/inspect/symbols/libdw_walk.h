/* The part of stack.h that libdw does. Unlike libunwind 1.6, it finds the unwind data of
 * executables that lld or `gcc -static` linked, of deleted files and of the vDSO. Private to this
 * folder. */
#ifndef CT_INSPECT_SYMBOLS_LIBDW_WALK_H
#define CT_INSPECT_SYMBOLS_LIBDW_WALK_H

#include "inspect/symbols/stack.h"

/* After a call through a bad pointer there is no unwind data at the PC, but the caller has some.
 * Moves the registers back into that call, and returns its return address. */
uintptr_t ct_undo_bad_call(ct_registers *registers, pid_t thread);

/* As ct_stack_list, but it may find no frame at all. */
size_t ct_libdw_list(pid_t thread, const ct_registers *registers, ct_frame *frames,
                     size_t capacity);

#endif
