/* The movers of handlers/movers.h. They use no stack, and are async-signal-safe.
 *
 * %rdi is the frontier: the address that the destination has been written up or down to. It moves
 * after every store, so a fault anywhere is dealt with by returning it. Pieces are stored once and
 * in order, which keeps the rest of an overlapping source intact for another mover to finish.
 * %rsi is the distance from the destination to the source, and %rdx the bytes that are left. */
#include <cet.h>

#define UP 1
#define DOWN -1
#define UNROLL 4
/* Past the first-level cache, a fast `rep movsb` beats a loop: it does not read what it overwrites. */
#define STRING_BYTES (32 << 10)
/* A copy this large would only flush the caches, so its stores go around them. */
#define STREAMING_BYTES (16 << 20)

.macro symbol name
    .globl \name
    .hidden \name
\name:
.endm

.macro function name
    .p2align 6
    .type \name, @function
    symbol \name
    .cfi_startproc
    _CET_ENDBR
.endm

.macro end_function name
    .cfi_endproc
    .size \name, . - \name
.endm

.macro begin_mover name, way
    function \name
    sub %rdi, %rsi
  .if \way == DOWN
    add %rdx, %rdi
  .endif
.endm

/* Sets `at` to the offset from the frontier of the piece that comes after `earlier` others. */
.macro locate way, size, earlier=0
  .if \way == UP
    .set at, \earlier * \size
  .else
    .set at, -(\earlier + 1) * \size
  .endif
.endm

.macro load_vector way, width, size, swaps, n
    locate \way, \size, \n
  .if \width == 16
    movdqu at(%rdi,%rsi), %xmm\n
  .elseif \size == 16
    vmovdqu at(%rdi,%rsi), %xmm\n
  .elseif \size == 32
    vmovdqu at(%rdi,%rsi), %ymm\n
  .else
    vmovdqu64 at(%rdi,%rsi), %zmm\n
  .endif
  .if \swaps && \width == 16
    pshufb %xmm4, %xmm\n
  .elseif \swaps && \size == 16
    vpshufb %xmm4, %xmm\n, %xmm\n
  .elseif \swaps && \size == 32
    vpshufb %ymm4, %ymm\n, %ymm\n
  .elseif \swaps
    vpshufb %zmm4, %zmm\n, %zmm\n
  .endif
.endm

.macro store_vector way, width, size, n, store=movups
    locate \way, \size
  .if \width == 16
    \store %xmm\n, at(%rdi)
  .elseif \size == 16
    v\store %xmm\n, at(%rdi)
  .elseif \size == 32
    v\store %ymm\n, at(%rdi)
  .else
    v\store %zmm\n, at(%rdi)
  .endif
    add $(\way * \size), %rdi
.endm

/* Moves up to 8 bytes. With `swaps` 1 they are one element, and with 2 the shuffle in %xmm4 says. */
.macro move_scalar way, width, size, swaps
    locate \way, \size
  .if \size == 1
    movzbl at(%rdi,%rsi), %eax
  .elseif \size == 2
    movzwl at(%rdi,%rsi), %eax
  .elseif \size == 4
    mov at(%rdi,%rsi), %eax
  .else
    mov at(%rdi,%rsi), %rax
  .endif
  .if \swaps && \size == 2
    rol $8, %ax
  .elseif \swaps == 1 && \size == 4
    bswap %eax
  .elseif \swaps == 1 && \size == 8
    bswap %rax
  .elseif \swaps == 2 && \width == 16
    movq %rax, %xmm0
    pshufb %xmm4, %xmm0
    movq %xmm0, %rax
  .elseif \swaps == 2
    vmovq %rax, %xmm0
    vpshufb %xmm4, %xmm0, %xmm0
    vmovq %xmm0, %rax
  .endif
  .if \size == 1
    mov %al, at(%rdi)
  .elseif \size == 2
    mov %ax, at(%rdi)
  .elseif \size == 4
    mov %eax, at(%rdi)
  .else
    mov %rax, at(%rdi)
  .endif
    add $(\way * \size), %rdi
.endm

/* Moves `size` bytes if that bit is set in the register `count`. */
.macro move_if_bit way, width, swaps, count, size
  .if \size < \width && !(\swaps && \size == 1)
    test $\size, \count
    jz 8f
    .if \size <= 8
      move_scalar \way, \width, \size, (2*\swaps)
    .else
      load_vector \way, \width, \size, \swaps, 0
      store_vector \way, \width, \size, 0
    .endif
8:
  .endif
.endm

/* Moves `count` modulo `width` bytes. */
.macro move_part way, width, swaps, count
    test $(\width - 1), \count
    jz 9f
  .irp size, 1, 2, 4, 8, 16, 32
    move_if_bit \way, \width, \swaps, \count, \size
  .endr
9:
.endm

/* Moves UNROLL vectors at a time, while there are that many. */
.macro move_blocks way, width, swaps, store
    sub $(UNROLL * \width), %rdx
    jb 7f
    .p2align 5
6:
  .irp n, 0, 1, 2, 3
    load_vector \way, \width, \width, \swaps, \n
  .endr
  .irp n, 0, 1, 2, 3
    store_vector \way, \width, \width, \n, \store
  .endr
    sub $(UNROLL * \width), %rdx
    jae 6b
7:  add $(UNROLL * \width), %rdx
.endm

.macro load_shuffle width
    lea shuffles(%rip), %rax
  .if \width == 16
    movdqa -16(%rax,%rcx,8), %xmm4
  .elseif \width == 32
    vbroadcasti128 -16(%rax,%rcx,8), %ymm4
  .else
    vbroadcasti32x4 -16(%rax,%rcx,8), %zmm4
  .endif
.endm

/* Brings the frontier as near to a multiple of `width` as whole elements can. */
.macro align_frontier way, width, swaps
    mov %edi, %r8d
  .if \way == UP
    neg %r8d
  .endif
    neg %ecx
    and %ecx, %r8d
    and $(\width - 1), %r8d
    sub %r8, %rdx
    move_part \way, \width, \swaps, %r8b
.endm

/* Moves most or all of a large copy that does not overlap. Streaming stores need alignment. */
.macro move_if_large width, swaps
    cmp $STRING_BYTES, %rdx
    jb 5f
    cmp %rdx, %rsi
    jb 5f
    cmp $STREAMING_BYTES, %rdx
    jae 4f
  .if !\swaps
    cmpb $0, ct_has_fast_strings(%rip)
    je 5f
    add %rdi, %rsi
    mov %rdx, %rcx
    rep movsb
    xor %edx, %edx
  .endif
    jmp 5f
4:  test $(\width - 1), %dil
    jnz 5f
    move_blocks UP, \width, \swaps, movntps
    sfence
5:
.endm

.macro vector_mover name, way, width, swaps
    begin_mover \name, \way
  .if \swaps
    load_shuffle \width
  .endif
    cmp $\width, %rdx
    jb 3f
    align_frontier \way, \width, \swaps
  .if \way == UP
    move_if_large \width, \swaps
  .endif
    move_blocks \way, \width, \swaps, movups
    jmp 2f
1:  load_vector \way, \width, \width, \swaps, 0
    store_vector \way, \width, \width, 0
    sub $\width, %rdx
2:  cmp $\width, %rdx
    jae 1b
3:  move_part \way, \width, \swaps, %dl
  .if \width > 16
    vzeroupper
  .endif
    mov %rdi, %rax
    ret
    end_function \name
.endm

.macro vector_movers width
    vector_mover ct_copy_up_\width, UP, \width, 0
    vector_mover ct_copy_down_\width, DOWN, \width, 0
    vector_mover ct_swap_up_\width, UP, \width, 1
    vector_mover ct_swap_down_\width, DOWN, \width, 1
.endm

.macro exact_mover name, way, size
    begin_mover \name, \way
    jmp 2f
1:  move_scalar \way, 0, \size, 1
2:  sub $\size, %rdx
    jae 1b
    mov %rdi, %rax
    ret
    end_function \name
.endm

    .text
symbol ct_accesses_start

    function ct_load_word
    mov (%rsi), %rax
    ret
    end_function ct_load_word

.irp size, 1, 2, 4, 8
    exact_mover ct_exact_up_\size, UP, \size
    exact_mover ct_exact_down_\size, DOWN, \size
.endr
    vector_movers 16

symbol ct_avx_accesses_start
    vector_movers 32
    vector_movers 64
symbol ct_accesses_end

/* These lie outside the range, so that a bad stack is not taken for a bad buffer again and again. */
    function ct_abandon_avx
    vzeroupper
symbol ct_abandon
    sfence
    mov %rdi, %rax
    ret
    end_function ct_abandon_avx

    .section .rodata
    .p2align 4
/* The shuffle for elements of n bytes is at 8 * n - 16. */
shuffles:
    .byte 1, 0, 3, 2, 5, 4, 7, 6, 9, 8, 11, 10, 13, 12, 15, 14
    .byte 3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12
    .skip 16
    .byte 7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8

    .section .note.GNU-stack, "", @progbits
