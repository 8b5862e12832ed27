/* The crashers again, as code that runs wherever its bytes are copied: in a program that has no C
 * library, or not ours. crashers/catalogue.h has the contract. */
#include "crashers/aarch64/markers.inc"

#include <sys/syscall.h>

#define SIGABRT 6
#define PAGE 4096 /* the kernel rounds it up */
#define PROT_READ 1
#define PROT_READ_WRITE 3
#define PROT_MTE 0x20
#define MAP_SHARED 1
#define MAP_PRIVATE_ANONYMOUS 0x22

.macro symbol name
    .globl \name
    .hidden \name
\name:
.endm

.macro stub name
    symbol \name
    landing_pad
.endm

/* The names of the functions that a stub is given, in x1 and x2. */
.macro imports name, functions:vararg
    .pushsection .data.rel.ro, "aw"
    .balign 8
    symbol \name
    .irp function, \functions
    .quad 1f
    .pushsection .rodata
1:  .asciz "\function"
    .popsection
    .endr
    .quad 0
    .popsection
.endm

.macro call_kernel number
    mov x8, \number
    svc 0
.endm

.macro call_kernel_or_give_up number
    call_kernel \number
    tbnz x0, 63, .Ldone
.endm

/* Leaves the page's address in x0. */
.macro map_page protection, flags, file=-1
    mov x4, \file
    mov x0, 0
    mov x1, PAGE
    mov x2, \protection
    mov x3, \flags
    mov x5, 0
    call_kernel_or_give_up SYS_mmap
.endm

.macro prctl option, first=0, second=0
    mov x2, \second
    mov x1, \first
    mov x0, \option
    mov x3, 0
    mov x4, 0
    call_kernel_or_give_up SYS_prctl
.endm

/* Calls the address in x0, and keeps the stub's own return address. */
.macro call_and_finish
    str x30, [sp, -16]!
    blr x0
    ldr x30, [sp], 16
    b .Ldone
.endm

/* Unmasks one exception, and puts the control register back afterwards. */
.macro float_stub name, trap, operation, left, right
    stub \name
    mrs x9, fpcr
    mov x10, \trap
    msr fpcr, x10
    mov x10, \left
    fmov d0, x10
    mov x10, \right
    fmov d1, x10
    marked \operation d0, d0, d1
    msr fpcr, x9
    b .Ldone
.endm

/* Leaves the process id in x0, and the thread id in x1. */
.macro identify
    call_kernel SYS_gettid
    mov x1, x0
    call_kernel SYS_getpid
.endm

/* Leaves in x17 a signed pointer whose signature is wrong in one bit, for a modifier of 0. */
.macro sign_wrongly
    adr x17, .Ldone
    mov x16, 0
    hint 8 /* pacia1716 */
    eor x17, x17, 1 << 54
.endm

#define AUTHENTICATE hint 12 /* autia1716 */

#define ONE 0x3ff0000000000000
#define THREE 0x4008000000000000
#define LARGEST 0x7fefffffffffffff
#define SMALLEST 0x0010000000000000

    .text
    .balign 4
    symbol ct_stubs_start

    float_stub ct_stub_float_div, 0x200, fdiv, ONE, 0
    float_stub ct_stub_float_overflow, 0x400, fmul, LARGEST, LARGEST
    float_stub ct_stub_float_underflow, 0x800, fmul, SMALLEST, SMALLEST
    float_stub ct_stub_float_invalid, 0x100, fdiv, 0, 0
    float_stub ct_stub_float_inexact, 0x1000, fdiv, ONE, THREE

    stub ct_stub_null_read
    mov x0, 0
    marked ldr w0, [x0]
    b .Ldone

    stub ct_stub_null_write
    mov x0, 0
    mov w1, 1
    marked str w1, [x0]
    b .Ldone

    stub ct_stub_null_call
    mov x0, 0
    call_and_finish

    stub ct_stub_read_only_write
    map_page PROT_READ, MAP_PRIVATE_ANONYMOUS
    marked strb w2, [x0]
    b .Ldone

    stub ct_stub_exec_data
    map_page PROT_READ_WRITE, MAP_PRIVATE_ANONYMOUS
    mov w1, 0x03c0
    movk w1, 0xd65f, lsl 16 /* ret */
    str w1, [x0]
    call_and_finish

    stub ct_stub_non_canonical
    mov x0, 1 << 54
    marked ldr w1, [x0]
    b .Ldone

    stub ct_stub_pointer_auth
    sign_wrongly
    AUTHENTICATE
    mov x0, x17
    call_and_finish

    stub ct_stub_pointer_auth_trap
    sign_wrongly
    marked AUTHENTICATE
    b .Ldone

    stub ct_stub_tag_mismatch
    prctl 56 /* PR_GET_TAGGED_ADDR_CTRL */
    mov x9, x0
    orr x10, x0, 2 /* PR_MTE_TCF_SYNC */
    and x10, x10, ~4 /* PR_MTE_TCF_ASYNC */
    prctl 55, x10 /* PR_SET_TAGGED_ADDR_CTRL */
    map_page (PROT_READ_WRITE|PROT_MTE), MAP_PRIVATE_ANONYMOUS
    orr x1, x0, 1 << 56
    strb w2, [x0]
    marked ldrb w1, [x1]
    prctl 55, x9
    b .Ldone

    stub ct_stub_pkey
    mov x0, 0
    mov x1, 1 /* PKEY_DISABLE_ACCESS */
    call_kernel_or_give_up SYS_pkey_alloc
    mov x9, x0
    map_page PROT_READ, MAP_PRIVATE_ANONYMOUS
    mov x3, x9
    mov x9, x0
    call_kernel_or_give_up SYS_pkey_mprotect
    mov x0, x9
    marked ldrb w1, [x0]
    b .Ldone

    imports ct_imports_thread_stack_overflow, pthread_create, pthread_join
    stub ct_stub_thread_stack_overflow
    stp x2, x30, [sp, -32]!
    mov x9, x1
    add x0, sp, 16
    mov x1, 0
    adr x2, .Loverflow
    blr x9
    cbnz w0, 1f
    ldr x0, [sp, 16]
    mov x1, 0
    ldr x9, [sp]
    blr x9
1:  ldp x2, x30, [sp], 32
    b .Ldone

.Loverflow:
    stub ct_stub_stack_overflow
    mark_begin
    str x30, [sp, -256]!
    bl .Loverflow
    mark_end
    b .Loverflow

    /* A file that was never longer than nothing is as good as one that was truncated. */
    stub ct_stub_truncated_mmap
    adr x0, .Lno_name
    mov x1, 1 /* MFD_CLOEXEC */
    call_kernel_or_give_up SYS_memfd_create
    map_page PROT_READ, MAP_SHARED, x0
    mov x9, x0
    mov x0, x4
    call_kernel SYS_close
    mov x0, x9
    marked ldrb w1, [x0]
    b .Ldone

    stub ct_stub_misaligned_exclusive
    add x0, sp, 15
    sub x0, x0, 32
    marked ldxr w1, [x0]
    b .Ldone

    stub ct_stub_misaligned_pc
    adr x0, .Lreturn + 2
    call_and_finish
.Lreturn:
    landing_pad
    ret

    stub ct_stub_privileged
    marked mrs x0, sctlr_el1
    b .Ldone

    stub ct_stub_undefined_instruction
    marked udf 0
    b .Ldone

    stub ct_twin_undefined_instruction
    marked udf 0
    b .Ldone

    stub ct_stub_breakpoint
    marked brk 0
    b .Ldone

    stub ct_twin_breakpoint
    marked brk 0
    b .Ldone

    /* A filter that traps one system call, whose number the kernel does not use. */
#define UNUSED_CALL 0x6374
    stub ct_stub_seccomp
    prctl 38, 1 /* PR_SET_NO_NEW_PRIVS */
    mov x9, 4
    adr x10, .Lfilter
    stp x9, x10, [sp, -16]!
    mov x0, 22 /* PR_SET_SECCOMP */
    mov x1, 2  /* SECCOMP_MODE_FILTER */
    mov x2, sp
    call_kernel SYS_prctl
    add sp, sp, 16
    cbnz x0, .Ldone
    marked call_kernel UNUSED_CALL
    b .Ldone
.Lfilter:
    .long 0x00000020, 0           /* load the number */
    .long 0x01000015, UNUSED_CALL /* if it differs, skip one */
    .long 0x00000006, 0x00030000  /* trap */
    .long 0x00000006, 0x7fff0000  /* allow */

    /* As abort does: if the handler returns, restore the default action and send it again. */
.Labort:
    stub ct_stub_abort
    identify
    mov x2, SIGABRT
    call_kernel SYS_tgkill
    mov x0, SIGABRT
    adr x1, .Lzeroes
    mov x2, 0
    mov x3, 8
    call_kernel_or_give_up SYS_rt_sigaction
    mov x0, 2 /* SIG_SETMASK */
    call_kernel_or_give_up SYS_rt_sigprocmask
    b .Labort
.Lno_name:
.Lzeroes:
    .skip 32

    imports ct_imports_assert, __assert_fail
    stub ct_stub_assert
    mov x16, x1
    adr x0, .Lassertion
    adr x1, .Lsource_file
    mov x2, 1
    mov x3, 0
    br x16
.Lassertion:
    .asciz "invariant_holds"
.Lsource_file:
    .asciz "crashtest"
    .balign 4

    imports ct_imports_double_free, malloc, free
    stub ct_stub_double_free
    stp x2, x30, [sp, -32]!
    mov x0, 1
    blr x1
    str x0, [sp, 16]
    ldr x1, [sp]
    blr x1
    ldr x0, [sp, 16]
    ldp x1, x30, [sp], 32
    mov x2, x0
    mov x3, 0
    b .Lcalls

    /* What a function does when it finds its canary overwritten. */
    imports ct_imports_stack_smash, __stack_chk_fail
    stub ct_stub_stack_smash
    mov x16, x1
    br x16

    .type ct_stub_calls, %function
.Lcalls:
    symbol ct_stub_calls
    .cfi_startproc
    landing_pad
    stp x29, x30, [sp, -32]!
    .cfi_def_cfa_offset 32
    .cfi_offset x29, -32
    .cfi_offset x30, -24
    mov x29, sp
    stp x3, x4, [sp, 16]
    mov x0, x2
    blr x1
    ldp x9, x0, [sp, 16]
    mov x1, 0
    cbz x9, 1f
    blr x9
1:  ldp x29, x30, [sp], 32
    .cfi_def_cfa_offset 0
    .cfi_restore x29
    .cfi_restore x30
    b .Ldone
    .cfi_endproc
    .size ct_stub_calls, . - ct_stub_calls

    /* kill may hand a signal to any thread, so this one queues the same siginfo to itself. The
     * signal arrives just before a harmless instruction, for a handler that would skip it. */
    stub ct_stub_kill
    mov x2, x0
    sub sp, sp, 128
    .irp offset, 0, 16, 32, 48, 64, 80, 96, 112
    stp xzr, xzr, [sp, \offset]
    .endr
    call_kernel SYS_getuid
    mov x9, x0
    identify
    str w2, [sp]         /* si_signo */
    stp w0, w9, [sp, 16] /* si_pid and si_uid */
    mov x3, sp
    call_kernel SYS_rt_tgsigqueueinfo
    nop
    add sp, sp, 128

.Ldone:
    symbol ct_stubs_end
    landing_pad
    ret
    symbol ct_stubs_after_return

    .section .note.GNU-stack, "", %progbits
