/* The movers of handlers/movers.h. They use no stack, and are async-signal-safe.
 *
 * x0 is the frontier: the address that the destination has been written up or down to. Each store
 * moves it, unless it faults, so a fault anywhere is dealt with by returning it. x1 is the source's
 * frontier, and x2 the bytes that are left.
 *
 * A store that faults on its second page may have written to its first. So vectors are stored only
 * where they are aligned, and an element is stored only once both its ends have proved writable. */

#define UP 1
#define DOWN -1
#define VECTOR 16

.macro symbol name
    .globl \name
    .hidden \name
\name:
.endm

.macro function name
    .p2align 4
    .type \name, %function
    symbol \name
    .cfi_startproc
    landing_pad
.endm

.macro end_function name
    .cfi_endproc
    .size \name, . - \name
.endm

.macro begin_mover name, way
    function \name
  .if \way == DOWN
    add x0, x0, x2
    add x1, x1, x2
  .endif
.endm

/* Loads or stores the next piece, and moves that side's frontier over it. */
.macro access operation, register, frontier, way, size
  .if \way == UP
    \operation \register, [\frontier], \size
  .else
    \operation \register, [\frontier, -\size]!
  .endif
.endm

.macro rewrite_byte offset
    ldurb w5, [x0, \offset]
    sturb w5, [x0, \offset]
.endm

.macro move_element way, size, may_straddle
  .if \size == 1
    access ldrb, w4, x1, \way, 1
  .elseif \size == 2
    access ldrh, w4, x1, \way, 2
    rev16 w4, w4
  .elseif \size == 4
    access ldr, w4, x1, \way, 4
    rev w4, w4
  .else
    access ldr, x4, x1, \way, 8
    rev x4, x4
  .endif
  .if \may_straddle && \size > 1 && \way == UP
    rewrite_byte 0
    rewrite_byte (\size-1)
  .elseif \may_straddle && \size > 1
    rewrite_byte -1
    rewrite_byte -\size
  .endif
  .if \size == 1
    access strb, w4, x0, \way, 1
  .elseif \size == 2
    access strh, w4, x0, \way, 2
  .elseif \size == 4
    access str, w4, x0, \way, 4
  .else
    access str, x4, x0, \way, 8
  .endif
.endm

.macro load_vector way, element, n
    access ldr, q\n, x1, \way, VECTOR
  .if \element == 2
    rev16 v\n\().16b, v\n\().16b
  .elseif \element == 4
    rev32 v\n\().16b, v\n\().16b
  .elseif \element == 8
    rev64 v\n\().16b, v\n\().16b
  .endif
.endm

/* Moves that many vectors at a time, while there are so many. */
.macro move_vectors way, element, numbers:vararg
    .set bytes, 0
  .irp n, \numbers
    .set bytes, bytes + VECTOR
  .endr
    b 7f
6:
  .irp n, \numbers
    load_vector \way, \element, \n
  .endr
  .irp n, \numbers
    access str, q\n, x0, \way, VECTOR
  .endr
    sub x2, x2, bytes
7:  cmp x2, bytes
    b.hs 6b
.endm

/* The exact mover does what the fast one has left, and all of it if no element is aligned. */
.macro movers fast, exact, way, element
    begin_mover \fast, \way
  .if \element > 1
    tst x0, \element - 1
    b.ne 4f
  .endif
    b 2f
1:  move_element \way, \element, 0
    sub x2, x2, \element
2:  cbz x2, 4f
    tst x0, VECTOR - 1
    b.ne 1b
    move_vectors \way, \element, 0, 1, 2, 3
    move_vectors \way, \element, 0
    b 4f
    end_function \fast

    begin_mover \exact, \way
    b 4f
3:  move_element \way, \element, 1
4:  subs x2, x2, \element
    b.hs 3b
    ret
    end_function \exact
.endm

    .text
    .p2align 4
symbol ct_accesses_start

    function ct_load_word
    ldr x0, [x1]
    ret
    end_function ct_load_word

.irp size, 1, 2, 4, 8
    movers ct_fast_up_\size, ct_exact_up_\size, UP, \size
    movers ct_fast_down_\size, ct_exact_down_\size, DOWN, \size
.endr
symbol ct_accesses_end

    function ct_abandon
    ret
    end_function ct_abandon

    .section .note.GNU-stack, "", %progbits
